#pragma once

#include <memory>

#include "accuracy/mapping/operators/network.h"

// These functions handle golden data that does not come from exactly the model that the network was compiled
// from.

namespace ascendtool::mapping {

/// Use this if the network was compiled from a quantised model and the goldens come from the float model.
/// `layers` is AMCT's mapping between the two.
void use_float_model_goldens(Network& network, const std::shared_ptr<const Network>& layers);

/// Use this if the goldens are dumps of `unfused`, which is the same model compiled with fusion off.
void use_unfused_goldens(Network& network, const std::shared_ptr<const Network>& unfused);

}  // namespace ascendtool::mapping
