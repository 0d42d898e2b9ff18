#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "tensor/lookahead.h"
#include "tensor/range_reader.h"
#include "tensor/storage_reader.h"

namespace ascendtool {

/// With this size, both decoded tiles of a pair stay in the first-level cache.
inline constexpr std::size_t kTileValues = 4096;

/// A tile holds at most kTileValues contiguous, aligned, little-endian values.
struct Tile {
  ElementType type;
  const std::byte* values;
  std::size_t count;
  /// These lines belong to the next pair of tiles. Both tiles of this pair have the same list.
  CacheLines upcoming;
};

/// Walks two tensors of equal element count as pairs of tiles with corresponding elements, in the order that
/// suits their storage. Layouts are converted tile by tile, so no converted copy of a tensor is made.
///
/// Tiles are grouped into chunks, and a thread works on one chunk at a time. Tiles and chunks depend only on
/// the views.
class PairWalk {
 public:
  using Visitor = std::function<void(const Tile& first, const Tile& second)>;

  /// Covers the first `count` elements in row-major order. A complex element yields two values.
  PairWalk(const TensorView& first, const TensorView& second, std::int64_t count,
           std::uint64_t resident_bytes);

  std::size_t chunk_count() const;
  /// Returns whether a chunk consists of many pieces from all over a storage, as in a large FRACTAL_NZ
  /// matrix. A pass then costs twice as much as a SideWalk over each side. Otherwise a pass is better at
  /// hiding memory latency.
  bool is_scattered() const;
  /// Any thread may call this. Throws a FileError if a file has been cut short.
  void visit(std::size_t chunk, const Visitor& visitor) const;

 private:
  friend class SideWalk;
  using Chunks = std::vector<std::vector<Nest>>;

  std::size_t count_of(const Chunks& chunks) const;
  void visit_nest(const Nest& chunk, const Visitor& visitor) const;
  std::vector<Tile> read_range(std::size_t side, std::size_t chunk) const;

  std::int64_t value_count_;
  std::array<ElementType, 2> types_;
  std::array<bool, 2> big_endian_;
  // Views with a common grid are walked as nests. The rare pair without one is read in row-major ranges.
  std::vector<Nest> nests_;
  Chunks chunks_;
  std::vector<StorageReader> storages_;
  std::vector<RangeReader> ranges_;
};

/// Walks only one side of a PairWalk. It follows the order of the storage, and so is as fast as the memory or
/// the disk. It uses the PairWalk's memory maps.
class SideWalk {
 public:
  using Visitor = std::function<void(const Tile& tile)>;

  SideWalk(const PairWalk& pair, std::size_t side);

  std::size_t chunk_count() const { return pair_.count_of(chunks_); }
  void visit(std::size_t chunk, const Visitor& visitor) const;

 private:
  void visit_nest(const Nest& chunk, const Visitor& visitor) const;

  const PairWalk& pair_;
  std::size_t side_;
  PairWalk::Chunks chunks_;
};

}  // namespace ascendtool
