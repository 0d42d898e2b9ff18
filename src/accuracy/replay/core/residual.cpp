#include "accuracy/replay/core/residual.h"

#include <algorithm>
#include <cmath>

#include "accuracy/metrics/tiles.h"
#include "base/non_finite.h"

namespace ascendtool::replay {
namespace {

/// One element may be this many times further off than a whole tensor.
constexpr double kElementAllowance = 3;
/// The sum of a block's squares cannot overflow below this magnitude. Larger values are masks.
constexpr float kLargestJudged = 1e15F;
constexpr std::int64_t kBlockValues = 1 << 13;
constexpr std::int64_t kPartValues = 1 << 19;

/// An overflow is no fault of the kernel, and kernels differ in what they make of a NaN. This leaves such
/// elements out, and returns how many remain.
std::int64_t drop_unjudged(float largest, Values& actual, Expected& expected) {
  const Eigen::Array<bool, Eigen::Dynamic, 1> is_judged = expected.values.abs() < largest;
  actual = is_judged.select(actual, 0);
  expected.values = is_judged.select(expected.values, 0);
  if (expected.terms.size() > 0) expected.terms = is_judged.select(expected.terms, 0);
  return is_judged.count();
}

}  // namespace

float smallest_normal(const Inputs& inputs) {
  const ElementTraits& type = traits(inputs.output.type);
  if (type.is_float8()) return 0x1p-6F;
  return type.type == ElementType::kFloat16 ? 0x1p-14F : 1 / kLargestJudged;
}

void Residual::add(const Inputs& inputs, const TensorView& output, std::int64_t first, Values actual,
                   Expected expected) {
  const float largest = std::min(kLargestJudged, static_cast<float>(traits(output.type).saturation / 2));
  const Values& values = expected.values;
  std::int64_t count = values.size();
  float squares = values.square().sum();
  if (!(squares < largest * largest)) {
    count = drop_unjudged(largest, actual, expected);
    squares = values.square().sum();
  }
  if (count == 0) return;
  const float least = smallest_normal(inputs);
  const Values error = actual - values;
  const float block_errors = error.square().sum();
  const bool has_terms = expected.terms.size() > 0;
  size_squares +=
      squares + (has_terms ? expected.terms.square().sum() : 0) + static_cast<double>(count) * least * least;
  if (block_errors == 0) return worst_elements.add_right(count);

  const float usual = std::sqrt(squares / static_cast<float>(count)) + least;
  Values relative = has_terms ? Values(error.abs() / (values.abs() + expected.terms.abs() + usual))
                              : Values(error.abs() / (values.abs() + usual));
  if (std::isfinite(block_errors)) {
    error_squares += block_errors;
    error_dot += (error * values).sum();
  } else {
    relative = relative.isNaN().select(std::numeric_limits<float>::infinity(), relative);
  }
  const double block_worst = relative.maxCoeff();
  worst = std::max(worst, block_worst);
  if (block_worst > kUsualRoundings * inputs.rounding()) {
    worst_elements.add({relative.data(), static_cast<std::size_t>(relative.size())},
                       [&](std::int64_t i) { return offset_at(output, first + i); });
  } else {
    worst_elements.add_right(count);
  }
}

void Residual::merge(const Residual& other) {
  error_squares += other.error_squares;
  size_squares += other.size_squares;
  error_dot += other.error_dot;
  worst = std::max(worst, other.worst);
  worst_elements.merge(other.worst_elements);
  is_sampled = is_sampled || other.is_sampled;
  slack = std::max(slack, other.slack);
}

double Residual::value() const {
  if (is_empty()) return kInfinity;
  return std::max(std::sqrt(error_squares / size_squares), worst / kElementAllowance);
}

metrics::ErrorPattern Residual::pattern(const Shape& shape) const {
  return worst_elements.pattern(shape, std::sqrt(error_squares / size_squares), error_dot / size_squares);
}

Residual check_parts(const Inputs& inputs, std::int64_t count,
                     const std::function<void(std::int64_t part, Residual& residual)>& check) {
  if (inputs.is_trial && count > 1) {
    inputs.was_cut_short = true;
    count = 1;
  }
  return metrics::sum_chunks<Residual>(
      static_cast<std::size_t>(count), inputs.workers,
      [&](Residual& residual, std::size_t part) { check(static_cast<std::int64_t>(part), residual); });
}

Residual check_rows(const Inputs& inputs, const TensorView& output, std::int64_t rows,
                    const std::vector<TensorView>& operands, const BlockFormula& formula) {
  require_fit(rows > 0 && output.count() % rows == 0);
  const std::int64_t output_width = output.count() / rows;
  std::int64_t widest = output_width;
  for (const TensorView& operand : operands) {
    require_fit(operand.count() % rows == 0);
    widest = std::max(widest, operand.count() / rows);
  }
  const std::int64_t block_rows = ceil_div(kBlockValues, widest);
  const std::int64_t part_rows = ceil_div(kPartValues, widest);
  return check_parts(inputs, ceil_div(rows, part_rows), [&](std::int64_t part, Residual& residual) {
    std::vector<FloatReader> readers(operands.begin(), operands.end());
    FloatReader actual(output);
    const std::int64_t end = std::min(rows, (part + 1) * part_rows);
    for (std::int64_t first = part * part_rows; first < end; first += block_rows) {
      Block block{first, std::min(block_rows, end - first)};
      for (std::size_t i = 0; i < operands.size(); ++i) {
        const std::int64_t width = operands[i].count() / rows;
        block.operands.push_back(readers[i].read(first * width, block.rows * width));
      }
      Expected expected = formula(block);
      require_fit(expected.values.size() == block.rows * output_width);
      residual.add(inputs, output, first * output_width,
                   actual.read(first * output_width, block.rows * output_width), std::move(expected));
    }
  });
}

Residual check_elements(const Inputs& inputs, std::vector<TensorView> operands, const BlockFormula& formula) {
  for (TensorView& operand : operands) operand = broadcast(operand, inputs.output.shape);
  return check_rows(inputs, inputs.output, inputs.output.count(), operands, formula);
}

}  // namespace ascendtool::replay
