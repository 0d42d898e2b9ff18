#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "profile/analysis/host_stacks.h"
#include "profile/analysis/step_marks.h"

namespace ascendtool::profile {

/// Holds a kernel, a copy or a communication call of any kind of device, joined to the host.
struct DeviceTask {
  std::int64_t lane = 0;
  SliceItem slice;
  DeviceEvent event = DeviceEvent::kKernel;
  Launch launch;
  std::optional<std::int64_t> step;  ///< the step in which the host asked for it
};

/// Visits the tasks in the order of their starts, in bounded memory. The timeline's events must have been
/// written. Returns whether most tasks have a launch.
bool for_each_task(TimelineWriter& timeline, const StepMarks& marks, const SortOptions& sorting,
                   const std::function<void(const DeviceTask&)>& visit);

}  // namespace ascendtool::profile
