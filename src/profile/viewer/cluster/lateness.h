#pragma once

#include <optional>
#include <vector>

#include "profile/viewer/cluster/traffic.h"

// A collective ends on all ranks at once, so the rank that arrived last has the shortest duration. Lateness
// uses only durations, so it is correct even if the hosts' clocks differ.

namespace ascendtool::profile::viewer {

struct LateCall {
  const TrafficGroup* group = nullptr;
  const GroupCall* call = nullptr;
  const CallPart* part = nullptr;

  /// Returns how long the first rank to arrive waited for this one.
  std::int64_t late_ns() const { return call->longest_ns - part->elapsed_ns; }
};

/// Returns the collectives in which others waited for a rank, the longest wait first.
std::vector<LateCall> late_calls_of(const Traffic& traffic, const TrafficChoice& choice, Rank rank);

struct SlowRank {
  Rank rank = 0;
  std::int64_t elapsed_ns = 0;
  std::int64_t late_ns = 0;
  std::vector<LateCall> worst_calls;
};

/// Returns up to three ranks whose time in a group is at least 10% below the longest. Returns nothing for a
/// group with point-to-point or alltoallv calls, whose ranks differ by design.
std::optional<std::vector<SlowRank>> slowest_ranks(const Traffic& traffic, const TrafficChoice& choice);

}  // namespace ascendtool::profile::viewer
