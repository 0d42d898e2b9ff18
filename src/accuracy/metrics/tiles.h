#pragma once

#include <array>
#include <cmath>
#include <vector>

#include "base/parallel/workers.h"
#include "tensor/pair_walk.h"
#include "tensor/tile_kernels.h"

// Every pass over a PairWalk uses these helpers.

namespace ascendtool::metrics {

template <class T>
struct alignas(64) TileBuffer : std::array<T, kTileValues> {};

/// The tile's type must be exact in float32.
inline Tile as_floats(const Tile& tile, TileBuffer<float>& buffer) {
  if (tile.type == ElementType::kFloat32) return tile;
  decode(tile.type, tile.values, tile.count, buffer.data());
  return {ElementType::kFloat32, reinterpret_cast<const std::byte*>(buffer.data()), tile.count,
          tile.upcoming};
}

inline const float* floats_of(const Tile& tile, TileBuffer<float>& buffer) {
  return reinterpret_cast<const float*>(as_floats(tile, buffer).values);
}

inline bool exact_in_float(ElementType target, ElementType golden) {
  return traits(target).exact_in_float && traits(golden).exact_in_float;
}

/// Holds a pair of tiles in float64, for values that float32 cannot handle.
struct WidePair {
  TileBuffer<double> target;
  TileBuffer<double> golden;
  std::size_t count;

  WidePair(const Tile& target_tile, const Tile& golden_tile) : count(target_tile.count) {
    decode(target_tile.type, target_tile.values, count, target.data());
    decode(golden_tile.type, golden_tile.values, count, golden.data());
  }

  /// Removes the pairs that have a non-finite value, and passes them to `take` in order.
  template <class Take>
  void keep_finite(Take take) {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < count; ++i) {
      if (std::isfinite(target[i]) && std::isfinite(golden[i])) {
        target[kept] = target[i];
        golden[kept++] = golden[i];
      } else {
        take(target[i], golden[i]);
      }
    }
    count = kept;
  }
};

/// Calls `add(sums, chunk)` for each chunk on some worker, and merges the sums in the chunks' order.
template <class Sums, class AddChunk>
Sums sum_chunks(std::size_t count, Workers& workers, const AddChunk& add) {
  const std::vector<Sums> chunks = workers.map(count, [&](std::size_t chunk) {
    Sums sums;
    add(sums, chunk);
    return sums;
  });
  Sums whole;
  for (const Sums& chunk : chunks) whole.merge(chunk);
  return whole;
}

/// Works like `sum_chunks`, but calls `add(sums, target, golden)` for each pair of tiles.
template <class Sums, class AddTiles>
Sums sum_tiles(const PairWalk& walk, Workers& workers, const AddTiles& add) {
  return sum_chunks<Sums>(walk.chunk_count(), workers, [&](Sums& sums, std::size_t chunk) {
    walk.visit(chunk, [&](const Tile& target, const Tile& golden) { add(sums, target, golden); });
  });
}

}  // namespace ascendtool::metrics
