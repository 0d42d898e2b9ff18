#pragma once

#include "accuracy/replay/core/inputs.h"
#include "accuracy/replay/core/matrix.h"

// These functions undo and repeat what a W8A8 or W8A16 layer does to its weight and its input.

namespace ascendtool::replay {

/// A quantised kernel may round in ways that the formulas do not try.
inline constexpr double kQuantisedSlack = 8;

bool has_integer_weight(const Inputs& inputs);

/// Applies the layer's scale and offset, if it has any. The matrix has a row for each output channel.
Matrix dequantised(const Matrix& weight, const Inputs& inputs);

/// Picks a way to round the layer's input to int8, and returns it as a change of the input's rows. One way is
/// to leave the input as it is.
RowChange pick_input_rounding(const Inputs& inputs);

}  // namespace ascendtool::replay
