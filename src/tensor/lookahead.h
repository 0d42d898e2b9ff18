#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "tensor/nest.h"

namespace ascendtool {

/// Lists cache lines by one address in each.
using CacheLines = std::span<const std::byte* const>;

/// Lists the cache lines of the next slab, so that a kernel can prefetch a few at a time while it computes. A
/// slab of a blocked layout consists of runs that are too short for the CPU's own prefetcher. Without this
/// class, a third of the time is spent waiting for memory.
class Lookahead {
 public:
  /// Takes, for each side of the slabs, the address that its offsets start from and the size of one element.
  /// A side with a null address is left out.
  Lookahead(std::array<const std::byte*, 2> memory, std::array<std::size_t, 2> element_bytes)
      : memory_(memory), element_bytes_(element_bytes) {}

  /// Returns as many lines as fit. They are valid until the next call.
  CacheLines lines_of(const Nest& slab);

 private:
  /// This is enough for a pair of float32 slabs, including the lines that their runs only partly cover.
  static constexpr std::size_t kMaxLines = 2304;

  void list_side(const Nest& slab, std::size_t side);
  void repeat(std::size_t first, const Loop& loop, std::int64_t stride_bytes);

  std::array<const std::byte*, 2> memory_;
  std::array<std::size_t, 2> element_bytes_;
  Nest last_;
  std::array<const std::byte*, kMaxLines> lines_;
  std::size_t count_ = 0;
  std::size_t first_side_count_ = 0;
};

}  // namespace ascendtool
