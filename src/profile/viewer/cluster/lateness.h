#pragma once

#include <optional>
#include <span>
#include <vector>

#include "profile/viewer/cluster/traffic.h"

// A collective ends on all ranks at once, so the rank that came last has the shortest part in it. Lateness is
// taken from durations alone, and so holds whatever the hosts' clocks say.

namespace ascendtool::profile::view {

struct LateCall {
  const TrafficGroup* group = nullptr;
  const GroupCall* call = nullptr;
  const CallPart* part = nullptr;

  /// For how long the first to come waited for this rank.
  std::int64_t late_ns() const { return call->longest_ns - part->elapsed_ns; }
};

/// The collectives in which others waited for a rank, by falling lateness.
std::vector<LateCall> late_calls_of(const Traffic& traffic, const TrafficChoice& choice, Rank rank);

struct SlowCard {
  Rank rank = 0;
  std::int64_t elapsed_ns = 0;
  std::int64_t late_ns = 0;
  std::vector<LateCall> worst_calls;
};

/// Up to three ranks whose time in a group is a tenth or more under the longest. None for a group with
/// point-to-point or alltoallv calls, whose ranks differ by design.
std::optional<std::vector<SlowCard>> slowest_cards(const Traffic& traffic, const TrafficChoice& choice);

}  // namespace ascendtool::profile::view
