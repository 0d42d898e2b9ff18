#pragma once

#include <cstddef>

// These loops multiply a block of a matrix with a few vectors at once, on the best SIMD target of this CPU.

namespace ascendtool::replay {

inline constexpr std::size_t kVectors = 8;

struct BlockProduct {
  const float* block;  ///< stored row by row
  std::size_t rows;
  std::size_t columns;
  const float* vectors;  ///< kVectors of them
  std::size_t vector_stride;
  /// The products are added to these kVectors vectors. One more gets the sums of the block's squares.
  float* results;
  std::size_t result_stride;
};

/// Each vector has an element for each column, and each result one for each row.
void multiply_rows(const BlockProduct& product);

/// Each vector has an element for each row, and each result one for each column.
void multiply_columns(const BlockProduct& product);

}  // namespace ascendtool::replay
