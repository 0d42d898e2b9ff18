#include <algorithm>

#include "accuracy/replay/core/projection.h"
#include "accuracy/replay/formulas/formulas.h"
#include "accuracy/replay/formulas/quantisation.h"

namespace ascendtool::replay {
namespace {

TensorView as_rows(const TensorView& view) { return with_shape(view, {-1, extent_of(view, -1)}); }

/// Returns the weight with a row for each output. vLLM keeps quantised weights the other way round.
TensorView weight_by_output(const Inputs& inputs, bool is_transposed) {
  const TensorView& weight = inputs.tensor("weight");
  const bool may_be_transposed =
      inputs.has("weight_scale") && extent_of(weight, 0) == extent_of(inputs.tensor("input"), -1);
  if (may_be_transposed)
    is_transposed = extent_of(weight, 0) != extent_of(weight, -1) || inputs.pick_method(2) == 1;
  return is_transposed ? swap_last_axes(weight) : weight;
}

Residual check_layer(const Inputs& inputs, bool is_transposed, bool adds_bias) {
  const Matrix weight = dequantised(matrix_of(weight_by_output(inputs, is_transposed)), inputs);
  Matrix input = matrix_of(as_rows(inputs.tensor("input")));
  if (has_integer_weight(inputs)) {
    require_fit(!input.is_transposed);
    input = with_changed_rows(input, pick_input_rounding(inputs));
  }
  Product product{as_rows(inputs.output), [&](std::int64_t) { return input; },
                  [&](std::int64_t) { return weight.transposed(); }, true};
  if (adds_bias && inputs.has("bias")) product.addend = inputs.tensor("bias");
  Residual residual = check_product(inputs, product);
  if (has_integer_weight(inputs)) residual.slack = kQuantisedSlack;
  return residual;
}

/// Two operands of a product as matrices, or batches of them, and the shape of their product.
struct Factors {
  TensorView left;
  TensorView right;
  Shape product_shape;
};

Factors factors_of(TensorView left, TensorView right) {
  if (right.shape.size() == 1) right = with_shape(right, {-1, 1});
  // One right matrix serves all rows alike, however the left ones are batched.
  if (left.shape.size() == 1 || right.shape.size() == 2) left = as_rows(left);
  Shape shape(std::max(left.shape.size(), right.shape.size()), 1);
  for (const Shape* operand : {&left.shape, &right.shape})
    std::transform(operand->rbegin(), operand->rend(), shape.rbegin(), shape.rbegin(), std::ranges::max);
  shape[shape.size() - 2] = extent_of(left, -2);
  shape.back() = extent_of(right, -1);
  return {std::move(left), std::move(right), std::move(shape)};
}

Factors matmul_factors(const Inputs& inputs) {
  const auto operand = [&](std::string_view name, std::string_view flag) {
    const TensorView& view = inputs.tensor(name);
    return inputs.setting(flag, {0, 1}) != 0 ? swap_last_axes(view) : view;
  };
  TensorView left = operand("mat1", "transpose_a");
  return factors_of(std::move(left), operand("mat2", "transpose_b"));
}

Product product_for(const Inputs& inputs, const Factors& factors) {
  return product_of(with_shape(inputs.output, factors.product_shape), factors.left, factors.right);
}

/// The dumper hooks only the last autograd node of a call. That node's results may be the gradient of either
/// operand, a weight's gradient may be transposed, and a bias's is a sum. The shapes tell which is possible.
Residual check_gradient(const Inputs& inputs, const Factors& factors) {
  require_fit(inputs.number("alpha", 1) == 1 && inputs.number("beta", 1) == 1);
  const TensorView gradient = with_shape(*inputs.gradient, factors.product_shape);
  const TensorView ones =
      broadcast(view_of_values(Values::Ones(1), {}), {1, extent_of(as_rows(gradient), 0)});
  std::vector<Factors> possible;
  for (Factors& each :
       std::vector{factors_of(gradient, swap_last_axes(factors.right)),
                   factors_of(swap_last_axes(factors.left), gradient),
                   factors_of(swap_last_axes(gradient), factors.left), factors_of(ones, as_rows(gradient))}) {
    if (checked_element_count(each.product_shape) == inputs.output.count() &&
        each.product_shape.back() == extent_of(inputs.output, -1))
      possible.push_back(std::move(each));
  }
  require_fit(!possible.empty());
  return check_product(inputs, product_for(inputs, possible[inputs.pick_method(possible.size())]));
}

}  // namespace

Residual check_linear(const Inputs& inputs) { return check_layer(inputs, false, true); }

Residual check_parallel_linear(const Inputs& inputs) {
  return check_layer(inputs, false, !inputs.has("bias") || inputs.pick_setting(2) == 0);
}

Residual check_transposed_linear(const Inputs& inputs) { return check_layer(inputs, true, true); }

Residual check_matmul(const Inputs& inputs) {
  return check_product(inputs, product_for(inputs, matmul_factors(inputs)));
}

Residual check_addmm(const Inputs& inputs) {
  Product product = product_for(inputs, matmul_factors(inputs));
  product.factor = static_cast<float>(inputs.number("alpha", 1));
  product.addend_factor = static_cast<float>(inputs.number("beta", 1));
  // With a factor of 0 the addend is a buffer, and may hold anything.
  if (product.addend_factor != 0) product.addend = inputs.tensor("input");
  return check_product(inputs, product);
}

Residual check_linear_gradient(const Inputs& inputs) {
  require_fit(!inputs.has("weight_scale"));
  return check_gradient(inputs, factors_of(inputs.tensor("input"), swap_last_axes(inputs.tensor("weight"))));
}

Residual check_transposed_linear_gradient(const Inputs& inputs) {
  return check_gradient(inputs, factors_of(inputs.tensor("input"), inputs.tensor("weight")));
}

Residual check_matmul_gradient(const Inputs& inputs) {
  return check_gradient(inputs, matmul_factors(inputs));
}

}  // namespace ascendtool::replay
