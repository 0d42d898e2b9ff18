#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "profile/model/cluster.h"

namespace ascendtool::profile {

/// Summarises one step over all ranks.
struct StepOverview {
  std::optional<std::string> name;
  std::size_t ranks = 0;
  /// This is the sum of the four parts below, for the rank that took longest.
  double longest_ns = 0;
  // The four parts are means over the ranks.
  double computing_ns = 0;
  double exposed_ns = 0;
  double free_ns = 0;
  double preparing_ns = 0;  ///< the time before the device's first task, such as for loading data
};

/// Says where the time and the memory of a whole profile went.
struct Overview {
  std::vector<StepOverview> steps;   ///< in step order
  std::vector<KernelTotal> kernels;  ///< summed over all captures, longest first
  /// These two count only the captures that have kernels. A capture without steps counts as one step.
  std::size_t kernel_steps = 0;
  std::size_t kernel_captures = 0;
  std::optional<std::int64_t> peak_allocated_bytes;
  std::optional<std::int64_t> peak_reserved_bytes;
  std::optional<Rank> peak_memory_rank;  ///< the rank that reserved the most memory
};

/// `imported_steps` are used for the ranks whose captures have no steps.
Overview overview_of(const std::vector<const RankCapture*>& captures,
                     std::span<const RankStep> imported_steps);

Overview overview_of(std::span<const RankCapture> captures, std::span<const RankStep> imported_steps);
Overview overview_of(const Profile& profile);

}  // namespace ascendtool::profile
