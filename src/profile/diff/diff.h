#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/parallel/job.h"
#include "profile/analysis/overview.h"

namespace ascendtool::profile {

/// Holds one figure from both profiles.
struct Change {
  std::optional<double> before;
  std::optional<double> after;

  /// Returns std::nullopt unless both figures are known and `before` is above 0.
  std::optional<double> percent() const;
};

struct StepChange {
  StepOverview before;
  StepOverview after;
};

/// The figures are averages for one step of one rank. They are 0 on a side that lacks the type.
struct KernelChange {
  std::string type;
  Change count;
  Change time_ns;
};

struct Diff {
  /// Steps are paired by name if one side has all the names of the other, and otherwise in order. If only one
  /// side has named steps, they are summed into one step.
  std::vector<StepChange> steps;
  std::size_t unpaired_steps = 0;
  Change step_ns;    ///< the mean over all steps of each side
  Change kernel_ns;  ///< the sum over all types
  /// The largest change of time comes first. The list is empty unless both sides have kernels, and both or
  /// neither have types.
  std::vector<KernelChange> kernels;
  Change peak_allocated_bytes;
  Change peak_reserved_bytes;
  std::vector<Warning> warnings;

  /// Returns the figure that decides what "slower" means: the step time, or the kernel time if there are no
  /// steps.
  const Change& compared_time() const { return steps.empty() ? kernel_ns : step_ns; }
};

Diff diff_of(const Overview& before, const Overview& after);

/// Adds the warnings of one side to `warnings`: those in its store, and one for captures that are not parsed
/// yet.
void add_warnings_of(const std::string& path, std::vector<Warning> stored, std::size_t deferred_captures,
                     std::vector<Warning>& warnings);

/// `path` is a store, or anything that can be imported. Throws an Error if it is unusable.
Overview overview_at(const std::string& path, Source preferred, std::vector<Warning>& warnings, Job& job);

/// Each path is a store, or anything that can be imported. Throws an Error if one is unusable.
Diff diff_profiles(const std::string& before, const std::string& after, Source preferred, Job& job);

}  // namespace ascendtool::profile
