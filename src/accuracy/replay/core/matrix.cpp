#include "accuracy/replay/core/matrix.h"

#include <algorithm>
#include <memory>

namespace ascendtool::replay {
namespace {

/// A block of this many floats stays in the second-level cache.
constexpr std::int64_t kMatrixBlockValues = 1 << 16;
constexpr std::int64_t kMatrixPartValues = 1 << 21;
/// Each part of a transposed matrix has its own result, so their number limits the memory.
constexpr std::int64_t kMaxMatrixParts = 64;
constexpr std::int64_t kMaxPartResults = 1 << 20;

std::int64_t round_up(std::int64_t count, std::int64_t step) { return ceil_div(count, step) * step; }

std::size_t unsigned_size(std::int64_t count) { return static_cast<std::size_t>(count); }

/// Multiplies some stored rows, one group at a time.
void multiply_block(const Matrix& matrix, std::int64_t first, std::int64_t end, const float* block,
                    const Vectors& vectors, Vectors& results) {
  const std::int64_t group_rows = matrix.stored_rows / matrix.groups;
  for (std::int64_t row = first; row < end;) {
    const std::int64_t group = row / group_rows;
    const std::int64_t count = std::min(end, (group + 1) * group_rows) - row;
    const std::int64_t column = group * matrix.stored_columns;
    (matrix.is_transposed ? multiply_columns : multiply_rows)(
        {block + (row - first) * matrix.stored_columns, unsigned_size(count),
         unsigned_size(matrix.stored_columns), vectors.data() + (matrix.is_transposed ? row : column),
         unsigned_size(vectors.rows()), results.data() + (matrix.is_transposed ? column : row),
         unsigned_size(results.rows())});
    row += count;
  }
}

void multiply_part(const Matrix& matrix, std::int64_t first, std::int64_t end, const Vectors& vectors,
                   Vectors& results) {
  const std::int64_t step = std::min(
      end - first, round_up(ceil_div(kMatrixBlockValues, matrix.stored_columns), matrix.rows_read_together));
  require_fit(step * matrix.stored_columns <= kMaxValuesHeld);
  const Matrix::RowReader read = matrix.open();
  Values block(step * matrix.stored_columns);
  for (std::int64_t row = first; row < end; row += step) {
    const std::int64_t count = std::min(step, end - row);
    read(row, count, block.data());
    multiply_block(matrix, row, row + count, block.data(), vectors, results);
  }
}

}  // namespace

Matrix Matrix::transposed() const {
  Matrix turned = *this;
  turned.is_transposed = !is_transposed;
  return turned;
}

Vectors Matrix::times(const Vectors& vectors, Workers& workers) const {
  require_fit(vectors.rows() == columns() && rows() <= kMaxValuesHeld / std::int64_t{kVectors});
  const std::int64_t most_parts = std::clamp<std::int64_t>(kMaxPartResults / rows(), 1, kMaxMatrixParts);
  const std::int64_t part_rows = round_up(std::max(ceil_div(kMatrixPartValues, stored_columns),
                                                   is_transposed ? ceil_div(stored_rows, most_parts) : 1),
                                          rows_read_together);
  const std::size_t parts = unsigned_size(ceil_div(stored_rows, part_rows));
  // The parts of a transposed matrix all add to every row, while those of any other have rows of their own.
  std::vector<Vectors> results(is_transposed ? parts : 1, Vectors::Zero(rows(), kVectors + 1));
  workers.for_each(parts, [&](std::size_t part) {
    const std::int64_t first = static_cast<std::int64_t>(part) * part_rows;
    multiply_part(*this, first, std::min(stored_rows, first + part_rows), vectors,
                  results[is_transposed ? part : 0]);
  });
  for (std::size_t part = 1; part < results.size(); ++part) results.front() += results[part];
  return std::move(results.front());
}

Vectors Matrix::rows_at(const std::vector<std::int64_t>& positions, Workers& workers) const {
  if (is_transposed || groups > 1 || rows_read_together > 1) {
    Vectors selectors = Vectors::Zero(rows(), kVectors);
    for (std::size_t i = 0; i < positions.size(); ++i)
      selectors(positions[i], static_cast<Eigen::Index>(i)) = 1;
    return transposed().times(selectors, workers);
  }
  Vectors found = Vectors::Zero(columns(), kVectors);
  const RowReader read = open();
  for (std::size_t i = 0; i < positions.size(); ++i)
    read(positions[i], 1, found.col(static_cast<Eigen::Index>(i)).data());
  return found;
}

Matrix matrix_of(const TensorView& view) {
  require_fit(view.shape.size() == 2);
  const bool is_transposed = !is_contiguous(view) && is_contiguous(swap_last_axes(view));
  const TensorView stored = is_transposed ? swap_last_axes(view) : view;
  const auto open = [stored]() -> Matrix::RowReader {
    return [reader = std::make_shared<FloatReader>(stored), width = stored.shape[1]](
               std::int64_t first, std::int64_t count, float* out) {
      reader->read(first * width, count * width, out);
    };
  };
  return {stored.shape[0], stored.shape[1], open, is_transposed};
}

Matrix with_changed_rows(Matrix matrix, const RowChange& change) {
  matrix.open = [open = matrix.open, change, width = matrix.stored_columns]() -> Matrix::RowReader {
    return [read = open(), change, width](std::int64_t first, std::int64_t count, float* out) {
      read(first, count, out);
      for (std::int64_t i = 0; i < count; ++i) change(first + i, Values::Map(out + i * width, width));
    };
  };
  return matrix;
}

}  // namespace ascendtool::replay
