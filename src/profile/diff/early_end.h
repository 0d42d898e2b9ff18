#pragma once

#include <cstdint>

#include "profile/analysis/overview.h"

// A run that ended early takes less time, as a faster one does. These functions tell the two apart for one
// pair of captures.

namespace ascendtool::profile {

/// Returns the calls in the kernel table, or else the tasks in the device's timeline.
std::int64_t calls_of(const CaptureOverview& capture);

/// Returns how many kernel calls `after` has lost by an early end or a cut table. It returns 0 if kernels
/// were only removed or fused. Throws an Error if the store of `before` is damaged.
std::int64_t lost_calls_of(const CaptureOverview& before, const CaptureOverview& after);

/// Both captures must have named steps.
bool is_last_step_cut(const CaptureOverview& before, const CaptureOverview& after);

}  // namespace ascendtool::profile
