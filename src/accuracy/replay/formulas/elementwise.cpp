#include "accuracy/replay/formulas/elementwise.h"

#include <cmath>
#include <limits>
#include <numbers>
#include <string_view>

#include <unsupported/Eigen/SpecialFunctions>
#include "accuracy/replay/formulas/row_functions.h"

namespace ascendtool::replay {
namespace {

constexpr float kUnbounded = std::numeric_limits<float>::infinity();

/// A NaN stays one, so that its element is not judged.
Values clamped(const Values& x, float low, float high) {
  return (x < low).select(low, (x > high).select(high, x));
}

Values step_between(const Values& x, float low, float high) {
  return (x > low && x < high).cast<float>() + 0 * x;
}

Values sigmoid_of(const Values& x) { return 1 / (1 + (-x).exp()); }

/// Returns the derivative of x sigmoid(u), given u and its own derivative.
Values gated_derivative(const Values& x, const Values& u, const Values& slope) {
  const Values gate = sigmoid_of(u);
  return gate * (1 + x * (1 - gate) * slope);
}

// GELU's approximation with tanh is x sigmoid(u), with u = kGeluSlope (x + kGeluCubic x^3).
constexpr float kGeluSlope = 2 * std::numbers::sqrt2_v<float> * std::numbers::inv_sqrtpi_v<float>;
constexpr float kGeluCubic = 0.044715F;
constexpr float kQuickGeluSlope = 1.702F;

Values gelu_gate(const Values& x) { return kGeluSlope * (x + kGeluCubic * x.cube()); }

Values normal_share(const Values& x) { return (1 + (x / std::numbers::sqrt2_v<float>).erf()) / 2; }

Values mish_gate(const Values& x) { return x.exp().log1p().tanh(); }

Values hard_sigmoid(const Values& x) { return clamped(x / 6 + 0.5F, 0, 1); }

/// MindSpore says with a boolean what PyTorch says with a word, and a module may use either form.
bool uses_tanh(const Inputs& inputs) {
  if (inputs.hides_settings) return inputs.pick_method(2) == 1;
  const std::string_view word = inputs.word("approximate", "");
  return word == "tanh" || word == "true";
}

ActivationSettings settings_for(const Activation& activation, const Inputs& inputs) {
  return activation.settings_of == nullptr ? ActivationSettings{} : activation.settings_of(inputs);
}

}  // namespace

namespace activation {

using Settings = ActivationSettings;

const Activation kRelu{[](const Values& x, Settings) { return clamped(x, 0, kUnbounded); },
                       [](const Values& x, Settings) { return step_between(x, 0, kUnbounded); }};

const Activation kRelu6{[](const Values& x, Settings) { return clamped(x, 0, 6); },
                        [](const Values& x, Settings) { return step_between(x, 0, 6); }};

const Activation kHardTanh{
    [](const Values& x, Settings bounds) { return clamped(x, bounds[0], bounds[1]); },
    [](const Values& x, Settings bounds) { return step_between(x, bounds[0], bounds[1]); },
    [](const Inputs& inputs) {
      return Settings{static_cast<float>(inputs.setting("min_val", {-1, 0})),
                      static_cast<float>(inputs.setting("max_val", {1, 6}))};
    }};

const Activation kLeakyRelu{
    [](const Values& x, Settings slope) -> Values { return (x > 0).select(x, slope[0] * x); },
    [](const Values& x, Settings slope) -> Values {
      return slope[0] + (1 - slope[0]) * step_between(x, 0, kUnbounded);
    },
    [](const Inputs& inputs) {
      return Settings{static_cast<float>(inputs.setting("negative_slope", {0.01, 0.1, 0.2}))};
    }};

const Activation kSigmoid{[](const Values& x, Settings) { return sigmoid_of(x); },
                          [](const Values& x, Settings) -> Values { return sigmoid_of(x) * sigmoid_of(-x); }};

const Activation kTanh{[](const Values& x, Settings) -> Values { return x.tanh(); },
                       [](const Values& x, Settings) -> Values { return 1 - x.tanh().square(); }};

const Activation kSilu{
    [](const Values& x, Settings) -> Values { return x * sigmoid_of(x); },
    [](const Values& x, Settings) { return gated_derivative(x, x, Values::Ones(x.size())); }};

const Activation kTanhGelu{[](const Values& x, Settings) -> Values { return x * sigmoid_of(gelu_gate(x)); },
                           [](const Values& x, Settings) {
                             return gated_derivative(x, gelu_gate(x),
                                                     kGeluSlope * (1 + 3 * kGeluCubic * x.square()));
                           }};

const Activation kGelu{
    [](const Values& x, Settings with_tanh) {
      return with_tanh[0] != 0 ? kTanhGelu.function(x, {}) : Values(x * normal_share(x));
    },
    [](const Values& x, Settings with_tanh) {
      constexpr float kPeakDensity = std::numbers::inv_sqrtpi_v<float> / std::numbers::sqrt2_v<float>;
      return with_tanh[0] != 0 ? kTanhGelu.derivative(x, {})
                               : Values(normal_share(x) + kPeakDensity * x * (-x.square() / 2).exp());
    },
    [](const Inputs& inputs) { return Settings{uses_tanh(inputs) ? 1.0F : 0.0F}; }};

const Activation kQuickGelu{
    [](const Values& x, Settings) -> Values { return x * sigmoid_of(kQuickGeluSlope * x); },
    [](const Values& x, Settings) { return kSilu.derivative(kQuickGeluSlope * x, {}); }};

const Activation kHardSigmoid{[](const Values& x, Settings) { return hard_sigmoid(x); },
                              [](const Values& x, Settings) -> Values { return step_between(x, -3, 3) / 6; }};

// Kernels disagree on the derivative at the two corners, so those elements are not judged.
const Activation kHardSwish{
    [](const Values& x, Settings) -> Values { return x * hard_sigmoid(x); },
    [](const Values& x, Settings) -> Values {
      return (x.abs() == 3).select(kUnbounded, hard_sigmoid(x) + x * step_between(x, -3, 3) / 6);
    }};

const Activation kMish{[](const Values& x, Settings) -> Values { return x * mish_gate(x); },
                       [](const Values& x, Settings) -> Values {
                         const Values gate = mish_gate(x);
                         return gate + x * (1 - gate.square()) * sigmoid_of(x);
                       }};

}  // namespace activation

Formula forward_of(const Activation& activation) {
  return [&activation](const Inputs& inputs) {
    const ActivationSettings settings = settings_for(activation, inputs);
    return check_elements(inputs, {inputs.tensor("input")}, [&](const Block& block) -> Expected {
      // Far from zero, an activation is the small difference of terms of ordinary size.
      return {activation.function(block[0], settings), block[0].abs().min(4) / 32};
    });
  };
}

Formula backward_of(const Activation& activation) {
  return [&activation](const Inputs& inputs) {
    const ActivationSettings settings = settings_for(activation, inputs);
    const Shape& shape = inputs.output.shape;
    return check_elements(inputs,
                          {with_shape(inputs.tensor("input"), shape), with_shape(*inputs.gradient, shape)},
                          [&](const Block& block) -> Expected {
                            // A kernel may take the derivative from the rounded output, as 1 - y y for tanh.
                            return {activation.derivative(block[0], settings) * block[1], block[1] / 4};
                          });
  };
}

Formula unary(Values (*function)(const Values& x)) {
  return [function](const Inputs& inputs) {
    return check_elements(inputs, {inputs.tensor("input")},
                          [&](const Block& block) -> Expected { return function(block[0]); });
  };
}

Formula binary(Values (*function)(const Values& x, const Values& y)) {
  return [function](const Inputs& inputs) {
    const auto alpha = static_cast<float>(inputs.number("alpha", 1));
    TensorView other = inputs.operand("other");
    // Some kernels round a number to the tensor's type before they use it.
    if (other.shape.empty() && inputs.pick_method(2) == 1)
      other = view_of_values(rounded_to(inputs.output.type, read_all(other)), {});
    return check_elements(inputs, {inputs.operand("input"), other}, [&](const Block& block) -> Expected {
      return alpha == 1 ? function(block[0], block[1]) : function(block[0], alpha * block[1]);
    });
  };
}

Values power_of(const Values& base, const Values& exponent) {
  if ((exponent == 2).all()) return base.square();
  if ((exponent == 3).all()) return base.cube();
  return base.binaryExpr(exponent, [](float x, float y) { return std::pow(x, y); });
}

Residual check_dropout(const Inputs& inputs) {
  require_fit(inputs.number("p", 0.5) == 0 || inputs.number("training", 1) == 0);
  return unary([](const Values& x) { return x; })(inputs);
}

Residual check_clamp(const Inputs& inputs) {
  return check_elements(
      inputs, {inputs.tensor("input"), inputs.operand("min", -kUnbounded), inputs.operand("max", kUnbounded)},
      [](const Block& block) -> Expected {
        const Values raised = (block[0] < block[1]).select(block[1], block[0]);
        return (raised > block[2]).select(block[2], raised);
      });
}

Residual check_where(const Inputs& inputs) {
  return check_elements(
      inputs, {inputs.tensor("condition"), inputs.operand("input"), inputs.operand("other")},
      [](const Block& block) -> Expected { return (block[0] != 0).select(block[1], block[2]); });
}

Residual check_masked_fill(const Inputs& inputs) {
  return check_elements(
      inputs, {inputs.tensor("mask"), inputs.operand("value"), inputs.tensor("input")},
      [](const Block& block) -> Expected { return (block[0] != 0).select(block[1], block[2]); });
}

}  // namespace ascendtool::replay
