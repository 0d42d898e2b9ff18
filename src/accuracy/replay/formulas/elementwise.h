#pragma once

#include <array>

#include "accuracy/replay/formulas/formulas.h"

namespace ascendtool::replay {

/// The numbers that an activation takes from its call, such as the bounds of hardtanh.
using ActivationSettings = std::array<float, 2>;

struct Activation {
  using Function = Values (*)(const Values& x, ActivationSettings settings);

  Function function;
  Function derivative;
  ActivationSettings (*settings_of)(const Inputs& inputs) = nullptr;
};

namespace activation {

extern const Activation kRelu;
extern const Activation kRelu6;
extern const Activation kHardTanh;
extern const Activation kLeakyRelu;
extern const Activation kSigmoid;
extern const Activation kTanh;
extern const Activation kSilu;
extern const Activation kGelu;
extern const Activation kTanhGelu;
extern const Activation kQuickGelu;
extern const Activation kHardSigmoid;
extern const Activation kHardSwish;
extern const Activation kMish;

}  // namespace activation

Formula forward_of(const Activation& activation);
Formula backward_of(const Activation& activation);

/// The function gets the argument `input`.
Formula unary(Values (*function)(const Values& x));
/// The function gets the argument `input`, and `other` times `alpha`. Either may be a number.
Formula binary(Values (*function)(const Values& x, const Values& y));

Values power_of(const Values& base, const Values& exponent);

Residual check_dropout(const Inputs& inputs);
Residual check_clamp(const Inputs& inputs);
Residual check_where(const Inputs& inputs);
Residual check_masked_fill(const Inputs& inputs);

}  // namespace ascendtool::replay
