#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "tensor/nest.h"

namespace ascendtool {

/// An address in each of some cache lines.
using CacheLines = std::span<const std::byte* const>;

/// Lists the cache lines of the slab that comes next, for a kernel to prefetch a few at a time while it
/// computes. A slab of a blocked layout is many short runs, on which the CPU's own prefetcher never gets
/// going, and without this a third of the time is spent waiting for memory.
class Lookahead {
 public:
  /// For each side of the slabs: the memory that it counts from, and the bytes of one element. A side
  /// without memory is left out.
  Lookahead(std::array<const std::byte*, 2> memory, std::array<std::size_t, 2> element_bytes)
      : memory_(memory), element_bytes_(element_bytes) {}

  /// As many as there is room for. They are valid until the next call.
  CacheLines lines_of(const Nest& slab);

 private:
  /// A pair of float32 slabs, with the lines that their runs straddle.
  static constexpr std::size_t kMostLines = 2304;

  void list_side(const Nest& slab, std::size_t side);
  void repeat(std::size_t first, const Loop& loop, std::int64_t stride_bytes);

  std::array<const std::byte*, 2> memory_;
  std::array<std::size_t, 2> element_bytes_;
  Nest last_;
  std::array<const std::byte*, kMostLines> lines_;
  std::size_t count_ = 0;
  std::size_t first_side_count_ = 0;
};

}  // namespace ascendtool
