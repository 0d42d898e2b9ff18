#pragma once

#include <span>

#include "accuracy/metrics/measurement.h"

namespace ascendtool::metrics {

/// Computes the definitions of docs/metrics.md directly, in float64 and over whole arrays. The kernel is
/// tested and benchmarked against this. `saturation` is that of the target's element type.
Measurement reference_measure(std::span<const double> target, std::span<const double> golden,
                              double saturation);

}  // namespace ascendtool::metrics
