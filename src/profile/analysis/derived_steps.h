#pragma once

#include <vector>

#include "profile/analysis/step_lengths.h"

namespace ascendtool::profile {

/// Returns the measured steps of a capture without a step table. If the timeline has no marks, each device
/// has one step, which lasts from its first task to its last. `timeline` must be finished.
std::vector<Step> derive_steps(TimelineWriter& timeline, const StepEvidence& evidence);

}  // namespace ascendtool::profile
