#pragma once

#include <span>

#include "accuracy/mapping/operators/network.h"

namespace ascendtool::mapping {

/// Sets `filtered` for the operators between a quantiser and its dequantiser.
void mark_filtered(std::span<Operator> operators, std::span<const std::size_t> execution_order);

/// The quantised tensors of these operators have no golden.
bool has_quantised_inputs(const Operator& op);
bool has_quantised_outputs(const Operator& op);

/// Returns whether an operator of this type shows that a run is quantised.
bool is_quantisation_type(std::string_view type);

}  // namespace ascendtool::mapping
