#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "profile/model/cluster.h"

namespace ascendtool::profile {

/// One step of all ranks.
struct StepOverview {
  std::optional<std::string> name;
  std::size_t ranks = 0;
  /// Of the rank that took longest: the sum of the four parts.
  double longest_ns = 0;
  // Means over the ranks:
  double computing_ns = 0;
  double exposed_ns = 0;
  double free_ns = 0;
  double preparing_ns = 0;  ///< before the device's first task, as for loading data
};

/// Where the time and the memory of a whole profile went.
struct Overview {
  std::vector<StepOverview> steps;   ///< in order
  std::vector<KernelTotal> kernels;  ///< over all entries, by falling time
  /// Over the entries that have kernels; one without steps counts as one.
  std::size_t kernel_steps = 0;
  std::size_t kernel_entries = 0;
  std::optional<std::int64_t> peak_allocated_bytes;
  std::optional<std::int64_t> peak_reserved_bytes;
  std::optional<Rank> fullest_rank;  ///< has reserved the most
};

/// `imported_steps` count for the ranks whose entries have none.
Overview overview_of(const std::vector<const RankCapture*>& entries,
                     std::span<const RankStep> imported_steps);

Overview overview_of(std::span<const RankCapture> entries, std::span<const RankStep> imported_steps);
Overview overview_of(const Profile& profile);

}  // namespace ascendtool::profile
