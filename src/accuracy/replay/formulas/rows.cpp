#include <algorithm>
#include <cmath>
#include <numeric>

#include "accuracy/replay/formulas/formulas.h"
#include "accuracy/replay/formulas/row_functions.h"

// These formulas work on whole rows along some axis.

namespace ascendtool::replay {
namespace {

/// Shows each row of a block as a column.
auto columns_of(Values& values, std::int64_t rows) {
  return Eigen::ArrayXXf::Map(values.data(), values.size() / rows, rows);
}

/// Moves the axis `dim` of the output and the operands to the end.
Residual check_along(const Inputs& inputs, std::int64_t dim, std::vector<TensorView> operands,
                     const BlockFormula& formula) {
  for (TensorView& operand : operands) operand = move_to_end(operand, {axis_of(operand, dim)});
  const TensorView output = move_to_end(inputs.output, {axis_of(inputs.output, dim)});
  return check_rows(inputs, output, output.count() / output.shape.back(), operands, formula);
}

std::int64_t softmax_axis(const Inputs& inputs) {
  require_fit(inputs.hides_settings || inputs.has("dim"));
  return inputs.hides_settings ? static_cast<std::int64_t>(inputs.setting("dim", {-1, 1}))
                               : inputs.integer("dim", -1);
}

Values softmax_of_rows(Values values, std::int64_t rows) {
  auto table = columns_of(values, rows);
  for (std::int64_t row = 0; row < rows; ++row) apply_softmax(table.col(row));
  return values;
}

using Reduction = std::function<Expected(const Eigen::ArrayXXd& columns)>;

Residual check_reduction(const Inputs& inputs, const Reduction& reduce) {
  require_fit(!inputs.hides_settings);
  const TensorView& input = inputs.tensor("input");
  std::vector<std::size_t> axes;
  for (const std::int64_t dim : inputs.integers("dim")) axes.push_back(axis_of(input, dim));
  require_fit(!axes.empty() || inputs.output.count() == 1);
  return check_rows(
      inputs, inputs.output, inputs.output.count(), {move_to_end(input, axes)}, [&](const Block& block) {
        return reduce(block[0].cast<double>().reshaped(block[0].size() / block.rows, block.rows));
      });
}

template <class Row>
Values as_values(const Row& of_columns) {
  return of_columns.transpose().template cast<float>();
}

Expected sums_of(const Eigen::ArrayXXd& columns, double factor) {
  return {as_values(factor * columns.colwise().sum()),
          as_values(factor / 2 * columns.matrix().colwise().norm().array())};
}

}  // namespace

Residual check_softmax(const Inputs& inputs) {
  return check_along(inputs, softmax_axis(inputs), {inputs.tensor("input")},
                     [](const Block& block) -> Expected { return softmax_of_rows(block[0], block.rows); });
}

Residual check_log_softmax(const Inputs& inputs) {
  return check_along(inputs, softmax_axis(inputs), {inputs.tensor("input")},
                     [](const Block& block) -> Expected {
                       Values values = block[0];
                       for (auto table = columns_of(values, block.rows); auto row : table.colwise()) {
                         row -= row.maxCoeff<Eigen::PropagateNaN>();
                         row -= std::log(row.exp().sum());
                       }
                       // The logarithm of a sum near 1 is only as exact as that sum.
                       return {values, Values::Ones(values.size())};
                     });
}

Residual check_masked_softmax(const Inputs& inputs) {
  require_fit(!inputs.flag("fixed_triu_mask"));
  const TensorView& input = inputs.tensor("input");
  const auto scale = static_cast<float>(inputs.number("scale", 1));
  return check_along(inputs, -1, {input, broadcast(inputs.tensor("mask"), input.shape)},
                     [&](const Block& block) -> Expected {
                       return softmax_of_rows((block[1] != 0).select(-1e4F, scale * block[0]), block.rows);
                     });
}

Residual check_sum(const Inputs& inputs) {
  return check_reduction(inputs, [](const Eigen::ArrayXXd& columns) { return sums_of(columns, 1); });
}

Residual check_mean(const Inputs& inputs) {
  return check_reduction(inputs, [](const Eigen::ArrayXXd& columns) {
    return sums_of(columns, 1 / static_cast<double>(columns.rows()));
  });
}

Residual check_variance(const Inputs& inputs) {
  const double correction = inputs.number("correction", inputs.number("unbiased", 1));
  return check_reduction(inputs, [&](const Eigen::ArrayXXd& columns) -> Expected {
    return as_values((columns.rowwise() - columns.colwise().mean()).square().colwise().sum() /
                     (static_cast<double>(columns.rows()) - correction));
  });
}

Residual check_maximum(const Inputs& inputs) {
  return check_reduction(inputs, [](const Eigen::ArrayXXd& columns) -> Expected {
    // Adding 0 times the sum carries a NaN into the result.
    return as_values(columns.colwise().maxCoeff() + 0 * columns.colwise().sum());
  });
}

Residual check_minimum(const Inputs& inputs) {
  return check_reduction(inputs, [](const Eigen::ArrayXXd& columns) -> Expected {
    return as_values(columns.colwise().minCoeff() + 0 * columns.colwise().sum());
  });
}

Residual check_top_k(const Inputs& inputs) {
  require_fit(inputs.number("largest", 1) != 0 && inputs.number("sorted", 1) != 0);
  const std::int64_t dim = inputs.integer("dim", -1);
  const std::int64_t count = extent_of(inputs.output, dim);
  return check_along(inputs, dim, {inputs.tensor("input")}, [&](const Block& block) -> Expected {
    Values values = block[0];
    auto table = columns_of(values, block.rows);
    require_fit(count <= table.rows() && !values.hasNaN());
    for (auto row : table.colwise())
      std::partial_sort(row.begin(), row.begin() + count, row.end(), std::greater());
    return Values(table.topRows(count).reshaped());
  });
}

Residual check_embedding(const Inputs& inputs) {
  // Indexes are read as floats, which are exact up to this.
  constexpr std::int64_t kMaxRows = 1 << 24;
  const TensorView& weight = inputs.tensor("weight");
  const TensorView& indexes = inputs.tensor("input");
  require_fit(weight.shape.size() == 2 && weight.shape[0] <= kMaxRows && !inputs.has("max_norm"));
  const std::int64_t width = weight.shape[1];
  require_fit(inputs.output.count() / width == indexes.count());
  // Gemma's module scales what it looks up.
  const auto factor = static_cast<float>(inputs.setting("scale", {1, std::sqrt(static_cast<double>(width))}));
  return check_rows(inputs, inputs.output, indexes.count(), {indexes}, [&](const Block& block) -> Expected {
    FloatReader table(weight);
    Values values(block.rows * width);
    for (std::int64_t row = 0; row < block.rows; ++row) {
      require_fit(block[0][row] >= 0 && block[0][row] < static_cast<float>(weight.shape[0]));
      table.read(static_cast<std::int64_t>(block[0][row]) * width, width, values.data() + row * width);
    }
    return factor * values;
  });
}

Residual check_swiglu(const Inputs& inputs) {
  return check_along(inputs, inputs.integer("dim", -1), {inputs.tensor("input")},
                     [](const Block& block) -> Expected {
                       Values values = block[0];
                       const auto table = columns_of(values, block.rows);
                       const auto gate = table.topRows(table.rows() / 2);
                       return Values((gate / (1 + (-gate).exp()) * table.bottomRows(gate.rows())).reshaped());
                     });
}

Residual check_rotary(const Inputs& inputs) {
  const std::string_view mode = inputs.word("rotary_mode", "half");
  require_fit(mode == "half" || mode == "interleave");
  const TensorView& input = inputs.tensor("input");
  return check_along(
      inputs, -1,
      {input, broadcast(inputs.tensor("r1"), input.shape), broadcast(inputs.tensor("r2"), input.shape)},
      [&](const Block& block) -> Expected {
        return block[0] * block[1] + rotated(block[0], input.shape.back(), mode != "half") * block[2];
      });
}

}  // namespace ascendtool::replay
