#pragma once

#include <memory>

#include "accuracy/mapping/operators/network.h"

// Goldens that do not come from the very model that the network was compiled from.

namespace ascendtool::mapping {

/// The network was compiled from a quantised model, and the goldens are those of the float model. `layers` is
/// AMCT's account of the one in terms of the other.
void point_at_float_model(Network& network, const std::shared_ptr<const Network>& layers);

/// The goldens are the dumps of the same model compiled with fusion off, which is `unfused`.
void point_at_unfused_run(Network& network, const std::shared_ptr<const Network>& unfused);

}  // namespace ascendtool::mapping
