#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace ascendtool {

/// The items that one thread gets at a time.
using Bundle = std::vector<std::size_t>;

/// Every item once, the largest first. Early bundles are large, which saves messages, and late ones small, so
/// that the threads end together.
std::vector<Bundle> make_bundles(std::span<const std::uint64_t> item_bytes, std::size_t threads);

}  // namespace ascendtool
