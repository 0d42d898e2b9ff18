#include "accuracy/replay/core/projection.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

namespace ascendtool::replay {
namespace {

/// A row whose terms cancel is judged as if it had at least this share of the size that they usually give.
constexpr float kCancellationShare = 0.25F;
/// A part of a batch has about this many output elements.
constexpr std::int64_t kBatchPartValues = 1 << 18;

/// The signs are the same in every run, so that a result can be repeated.
Vectors random_signs(std::int64_t length) {
  require_fit(length <= kMaxValuesHeld / std::int64_t{kVectors});
  // NOLINTNEXTLINE(cert-msc32-c,cert-msc51-cpp)
  std::minstd_rand bits(static_cast<std::uint32_t>(length));
  Vectors signs(length, kVectors);
  for (float& sign : signs.reshaped()) sign = bits() > std::minstd_rand::max() / 2 ? 1 : -1;
  return signs;
}

auto products_in(const Vectors& result) { return result.leftCols<kVectors>(); }

/// Checks the matrices of a batch one after another.
class ProductChecker {
 public:
  ProductChecker(const Inputs& inputs, const Product& product)
      : inputs_(inputs),
        product_(product),
        rows_(extent_of(product.output, -2)),
        columns_(extent_of(product.output, -1)),
        signs_(random_signs(columns_)) {
    if (product.addend) addend_ = broadcast(*product.addend, product.output.shape);
    if (product.shares_right) shared_right_ = product.right(0).times(signs_, inputs.workers);
  }

  void check(std::int64_t first, std::int64_t end, Residual& residual) const {
    std::int64_t worst_position = first;
    Values worst_errors = Values::Zero(1);
    for (std::int64_t position = first; position < end; ++position) {
      Values errors = project(position, residual);
      if (errors.maxCoeff() <= worst_errors.maxCoeff()) continue;
      worst_position = position;
      worst_errors = std::move(errors);
    }
    if (worst_errors.maxCoeff() > kUsualRoundings * inputs_.rounding())
      check_worst_rows(worst_position, worst_errors, residual);
  }

 private:
  /// Returns the addend's rows times the signs. A bias has the same row throughout, so one is enough.
  Vectors project_addend(std::int64_t position) const {
    if (!addend_) return Vectors::Zero(rows_, kVectors + 1);
    const TensorView addend = matrix_at(*addend_, position);
    const bool is_bias = offset_at(addend, (rows_ - 1) * columns_) == offset_at(addend, 0);
    return matrix_of(is_bias ? slice(addend, 0, 0, 1) : addend)
        .times(signs_, inputs_.workers)
        .replicate(is_bias ? rows_ : 1, 1);
  }

  /// Adds one matrix to the residual's sums, and returns an estimate of the relative error of each row.
  Values project(std::int64_t position, Residual& residual) const {
    Workers& workers = inputs_.workers;
    const Vectors right =
        product_.shares_right ? shared_right_ : product_.right(position).times(signs_, workers);
    const Vectors left = product_.left(position).times(right, workers);
    require_fit(left.rows() == rows_);
    const Vectors addend = project_addend(position);
    const Vectors actual = matrix_of(matrix_at(product_.output, position)).times(signs_, workers);
    const Vectors expected =
        product_.factor * products_in(left) + product_.addend_factor * products_in(addend);
    const Vectors error = products_in(actual) - expected;

    const float share = kCancellationShare * product_.factor;
    const float least = smallest_normal(inputs_);
    const Values sizes = share * share * right.col(kVectors).mean() * left.col(kVectors) +
                         product_.addend_factor * product_.addend_factor * addend.col(kVectors) +
                         static_cast<float>(columns_) * least * least;
    const Values expected_squares = expected.square().rowwise().mean();
    const Values error_squares = error.square().rowwise().mean();
    const Values error_dots = (error * expected).rowwise().mean();
    Values errors = Values::Zero(rows_);
    for (std::int64_t row = 0; row < rows_; ++row) {
      if (!std::isfinite(expected_squares[row] + sizes[row])) continue;
      if (!std::isfinite(error_squares[row] + actual(row, kVectors))) {
        errors[row] = std::numeric_limits<float>::infinity();
        continue;
      }
      errors[row] = std::sqrt(error_squares[row] / std::max(actual(row, kVectors), sizes[row]));
      residual.error_squares += error_squares[row];
      residual.error_dot += error_dots[row];
      residual.size_squares += std::max(expected_squares[row], sizes[row]);
    }
    return errors;
  }

  /// Computes the worst rows in full. They show the worst elements, but would bias the residual's sums.
  void check_worst_rows(std::int64_t position, const Values& errors, Residual& residual) const {
    std::vector<std::int64_t> rows(static_cast<std::size_t>(rows_));
    std::iota(rows.begin(), rows.end(), 0);
    const auto kept = std::min<std::int64_t>(rows_, kVectors);
    std::ranges::partial_sort(rows, rows.begin() + kept, {},
                              [&](std::int64_t row) { return std::pair(-errors[row], row); });
    rows.resize(static_cast<std::size_t>(kept));

    const Vectors left = product_.left(position).rows_at(rows, inputs_.workers);
    const Vectors exact = product_.right(position).transposed().times(left, inputs_.workers);
    FloatReader actual(product_.output);
    Residual of_rows;
    of_rows.worst_elements.add_right(
        columns_ * (errors <= static_cast<float>(kUsualRoundings * inputs_.rounding())).count());
    for (std::int64_t i = 0; i < kept; ++i) {
      const std::int64_t first = (position * rows_ + rows[static_cast<std::size_t>(i)]) * columns_;
      const Values addend = addend_
                                ? Values(product_.addend_factor * FloatReader(*addend_).read(first, columns_))
                                : Values::Zero(columns_);
      const Values usual_terms = (exact.col(kVectors) * left.col(i).square().mean()).sqrt();
      of_rows.add(inputs_, product_.output, first, actual.read(first, columns_),
                  {product_.factor * exact.col(i) + addend,
                   addend.abs() + kCancellationShare * std::fabs(product_.factor) * usual_terms});
    }
    // If no row could be projected, these rows are all that was checked.
    if (!residual.is_empty()) of_rows.error_squares = of_rows.size_squares = of_rows.error_dot = 0;
    residual.merge(of_rows);
  }

  const Inputs& inputs_;
  const Product& product_;
  std::int64_t rows_;
  std::int64_t columns_;
  Vectors signs_;
  std::optional<TensorView> addend_;
  Vectors shared_right_;
};

std::function<Matrix(std::int64_t)> matrices_of(const TensorView& operand, const TensorView& output) {
  Shape shape = output.shape;
  shape[axis_of(output, -2)] = extent_of(operand, -2);
  shape.back() = extent_of(operand, -1);
  return [whole = broadcast(operand, shape)](std::int64_t position) {
    return matrix_of(matrix_at(whole, position));
  };
}

}  // namespace

Product product_of(const TensorView& output, const TensorView& left, const TensorView& right) {
  return {output, matrices_of(left, output), matrices_of(right, output),
          right.count() == extent_of(right, -2) * extent_of(right, -1)};
}

Residual check_product(const Inputs& inputs, const Product& product) {
  const ProductChecker checker(inputs, product);
  const std::int64_t values = extent_of(product.output, -2) * extent_of(product.output, -1);
  const std::int64_t count = product.output.count() / values;
  const std::int64_t step = ceil_div(kBatchPartValues, values);
  return check_parts(inputs, ceil_div(count, step), [&](std::int64_t part, Residual& residual) {
    checker.check(part * step, std::min(count, (part + 1) * step), residual);
  });
}

}  // namespace ascendtool::replay
