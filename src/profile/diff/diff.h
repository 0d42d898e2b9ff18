#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/parallel/job.h"
#include "profile/analysis/overview.h"

namespace ascendtool::profile {

/// A figure of both profiles.
struct Change {
  std::optional<double> before;
  std::optional<double> after;

  /// None unless both are known, and `before` is above 0.
  std::optional<double> percent() const;
};

struct StepChange {
  StepOverview before;
  StepOverview after;
};

/// For one step of one rank, on average. A type that one side lacks is 0 there.
struct KernelChange {
  std::string type;
  Change count;
  Change time_ns;
};

struct Diff {
  /// Paired by name if one side has all the other's names, and else in order. If only one side has named
  /// steps, they are summed to one, like the other's.
  std::vector<StepChange> steps;
  std::size_t unpaired_steps = 0;
  Change step_ns;    ///< the mean over all steps of each side
  Change kernel_ns;  ///< of all types
  std::vector<KernelChange>
      kernels;  ///< by falling change of time; none unless both sides have kernels and types
  Change peak_allocated_bytes;
  Change peak_reserved_bytes;
  std::vector<Warning> warnings;

  /// What "slower" means: the step time, or without steps the kernels' time.
  const Change& pace() const { return steps.empty() ? kernel_ns : step_ns; }
};

Diff diff_of(const Overview& before, const Overview& after);

/// Adds what the figures of one side may lack, by its store's warnings and the entries that are not parsed.
void add_warnings_of(const std::string& path, std::vector<Warning> stored, std::size_t deferred_entries,
                     std::vector<Warning>& warnings);

/// Of a store, or of anything that can be imported. Throws an Error.
Overview overview_at(const std::string& path, Source preferred, std::vector<Warning>& warnings, Job& job);

/// Each is what `overview_at` takes. Throws an Error.
Diff diff_profiles(const std::string& before, const std::string& after, Source preferred, Job& job);

}  // namespace ascendtool::profile
