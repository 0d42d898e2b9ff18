#pragma once

#include <functional>

#include "profile/viewer/timeline/timeline.h"

namespace ascendtool::profile::viewer {

/// Calls `visit` for each slice of the lane that touches `time_ns`. Self time is the time in which no nested
/// slice runs. A slice that only partly overlaps is not subtracted.
void for_each_self_time(const Timeline& timeline, std::int64_t lane, Range time_ns,
                        const std::function<void(const PlacedSlice&, std::int64_t self_ns)>& visit);

std::int64_t self_time_of(const Timeline& timeline, const PlacedSlice& slice);

}  // namespace ascendtool::profile::viewer
