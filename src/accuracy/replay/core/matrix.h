#pragma once

#include <functional>

#include "accuracy/replay/core/matrix_kernel.h"
#include "accuracy/replay/core/views.h"
#include "base/parallel/workers.h"

namespace ascendtool::replay {

/// Each column is a vector.
using Vectors = Eigen::ArrayXXf;

/// A matrix that is read a few rows at a time, in the order in which it is stored.
struct Matrix {
  /// It writes `count` stored rows to `out`.
  using RowReader = std::function<void(std::int64_t first, std::int64_t count, float* out)>;

  std::int64_t stored_rows = 0;
  std::int64_t stored_columns = 0;
  std::function<RowReader()> open;  ///< Each thread opens its own reader.
  bool is_transposed = false;
  /// With several groups, the stored rows are the blocks on the diagonal of a matrix that is otherwise zero.
  std::int64_t groups = 1;
  std::int64_t rows_read_together = 1;  ///< A reader is asked only for multiples of this.

  std::int64_t rows() const { return is_transposed ? stored_columns * groups : stored_rows; }
  std::int64_t columns() const { return is_transposed ? stored_rows : stored_columns * groups; }
  Matrix transposed() const;

  /// Multiplies the matrix by the first kVectors columns of `vectors`, in one pass. The result has one more
  /// column, with the sum of the squares of each row of the matrix.
  Vectors times(const Vectors& vectors, Workers& workers) const;
  /// Returns up to kVectors rows as vectors, and zeros for the rest.
  Vectors rows_at(const std::vector<std::int64_t>& positions, Workers& workers) const;
};

/// The view must have two axes.
Matrix matrix_of(const TensorView& view);

/// It changes one stored row in place.
using RowChange = std::function<void(std::int64_t row, Eigen::Map<Values> values)>;
Matrix with_changed_rows(Matrix matrix, const RowChange& change);

}  // namespace ascendtool::replay
