#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "tensor/lookahead.h"
#include "tensor/range_reader.h"
#include "tensor/storage_reader.h"

namespace ascendtool {

/// Small enough that both tiles of a pair, decoded, stay in the first-level cache.
inline constexpr std::size_t kTileValues = 4096;

/// Contiguous, aligned, little-endian values; at most kTileValues of them.
struct Tile {
  ElementType type;
  const std::byte* values;
  std::size_t count;
  CacheLines upcoming;  ///< of the next pair of tiles, and the same in both tiles of this pair
};

/// Walks two tensors of equal count as pairs of tiles with corresponding elements, in whatever order suits
/// their storage. Layouts are converted tile by tile; no converted copy of a tensor is made.
///
/// Tiles are grouped in chunks, the unit of work for a thread. Both depend on the views alone.
class PairWalk {
 public:
  using Visitor = std::function<void(const Tile& first, const Tile& second)>;

  /// Covers the first `count` elements in row-major order; a complex one yields two values.
  PairWalk(const TensorView& first, const TensorView& second, std::int64_t count,
           std::uint64_t resident_bytes);

  std::size_t chunk_count() const;
  /// Whether a chunk is many pieces from all over a storage, as in a large FRACTAL_NZ matrix. A pass then
  /// costs twice as much as a SideWalk over each side; otherwise it hides the wait for memory better.
  bool is_scattered() const;
  /// May be called from any thread. Throws a FileError if a file has been cut short.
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

/// The values of one side of a PairWalk alone, in the order of their storage, and so as fast as memory or the
/// disk gives them. It reads through that walk's maps.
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
