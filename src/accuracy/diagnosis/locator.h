#pragma once

#include <optional>

#include "accuracy/diagnosis/diagnosis.h"
#include "base/parallel/workers.h"

// The locator finds the step at which the error starts, and why. docs/diagnosis.md states its rule and its
// limits.

namespace ascendtool::diagnosis {

/// A `tolerance` replaces the floor that the run's own noise would give. A few tensors may be opened again.
Diagnosis locate(const Comparison& comparison, std::optional<double> tolerance, Workers& workers);

}  // namespace ascendtool::diagnosis
