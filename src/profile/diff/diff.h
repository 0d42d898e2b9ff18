#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "base/parallel/job.h"
#include "base/report/completeness.h"
#include "profile/analysis/overview.h"
#include "profile/diff/pairing.h"
#include "profile/scan/time_totals.h"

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
  std::string type;  ///< in a breakdown, the name of the operator, the module or the call
  Change count;
  Change time_ns;
  std::string shapes;  ///< only in the breakdown by shape
};

/// Puts the largest change of time first.
void sort_by_change(std::vector<KernelChange>& changes);

/// Each figure covers only the ranks that have its table on both sides.
struct Diff {
  Measure measure = Measure::kSteps;
  /// Steps are paired by name if one side has all the names of the other, and otherwise in order. If only one
  /// side has named steps, they are summed into one step.
  std::vector<StepChange> steps;
  std::size_t unpaired_steps = 0;
  Change step_ns;  ///< the mean over all steps of each side
  /// This adds the time that may or may not belong to the steps.
  Change step_at_most_ns;
  Change kernel_ns;  ///< the sum over all types
  /// The largest change of time comes first. The list is empty unless both sides have kernels, and both or
  /// neither have types, and both or neither ran on a GPU.
  std::vector<KernelChange> kernels;
  /// Grouping indexes this array. Only `diff_profiles` sets it.
  std::optional<std::array<std::vector<KernelChange>, kGroupings.size()>> breakdowns;
  Change peak_allocated_bytes;
  Change peak_reserved_bytes;
  std::vector<Warning> warnings;  ///< from reading the two sides
  std::vector<Gap> gaps;          ///< what keeps `compared_time` from covering the whole of both runs
  std::vector<Warning> remarks;   ///< other differences between the two recordings

  /// Returns the figure that decides what "slower" means.
  const Change& compared_time() const { return measure == Measure::kKernels ? kernel_ns : step_ns; }
};

Diff diff_of(const Overview& before, const Overview& after);

/// `path` is a store, or anything that can be imported. Throws an Error if it is unusable. The rank files
/// that the result names may be gone.
Overview overview_at(const std::string& path, Source preferred, std::vector<Warning>& warnings, Job& job);

struct DiffRequest {
  std::string before;  ///< Each path is a store, or anything that can be imported.
  std::string after;
  Source preferred = Source::kDatabase;
  /// For a gate, an unfinished store and a pair with nothing in common are gaps. Otherwise they are errors.
  bool is_for_gate = false;
  StepChoice before_steps;
  StepChoice after_steps;
};

/// Throws an Error if a side is unusable.
Diff diff_profiles(const DiffRequest& request, Job& job);

}  // namespace ascendtool::profile
