#pragma once

#include <span>

#include "profile/analysis/overlap.h"
#include "profile/analysis/step_marks.h"
#include "profile/model/capture.h"

// The profiler's step table does not say how long a step took. Its preparing time runs from the host's start
// of a step to the device's first task of it, and the device may be busy with the step before all that time.
// So a step starts here when the host has started it and the device has finished the one before.
// docs/profile-steps.md has the rules.

namespace ascendtool::profile {

/// Holds what else is known about the steps of one rank. Any part may be empty.
struct StepEvidence {
  /// A text table counts the gap behind a step's last task as free time, and a database's table does not.
  Source source = Source::kText;
  DeviceSteps devices;
  StepMarks marks;
  std::span<const Call> calls;
  std::span<const ProcessGroup> groups;
  bool has_launches = false;  ///< If this is false, tasks have the step in which they started.
};

/// Sets the measures of rows that come from a step table.
void measure_steps(std::span<Step> steps, const StepEvidence& evidence);
/// Sets only the bubbles.
void measure_bubbles(std::span<Step> steps, const StepEvidence& evidence);

/// Says how long the device waited for a step's first task.
struct StepLead {
  std::int64_t preparing_ns = 0;
  std::int64_t idle_ns = 0;
  std::int64_t unknown_ns = 0;
};

/// `idle_before_ns` is how long the device had no work before the step's first task, if that is known.
StepLead lead_from(std::int64_t preparing_ns, std::optional<std::int64_t> idle_before_ns);

/// A host that runs ahead in the second step did so in the first too, while the device ran tasks that the
/// capture lacks. This takes that time out of the first of the leads of consecutive steps.
void shorten_first_lead(std::span<StepLead> leads);

}  // namespace ascendtool::profile
