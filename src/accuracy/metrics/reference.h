#pragma once

#include <span>

#include "accuracy/metrics/measurement.h"

namespace ascendtool::metrics {

/// The definitions of docs/metrics.md, written straight down in float64 over whole arrays. It is what the
/// kernel is tested and benchmarked against. `saturation` is that of target's element type.
Measurement reference_measure(std::span<const double> target, std::span<const double> golden,
                              double saturation);

}  // namespace ascendtool::metrics
