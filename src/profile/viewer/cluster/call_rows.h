#pragma once

#include <map>
#include <optional>
#include <vector>

#include "profile/viewer/cluster/traffic.h"
#include "profile/viewer/pixels.h"

namespace ascendtool::profile::viewer {

/// Lays out the calls of a group on one time axis, with a row for each rank. Times count from the first call.
class CallRows {
 public:
  /// With `anchor`, each rank is shifted so that this call ends at the same time on all ranks.
  CallRows(const TrafficGroup& group, TrafficChoice choice, const GroupCall* anchor);

  /// Returns the time range of the chosen calls, or of `only`. Returns nothing if no start time is known.
  std::optional<Range> extent(const GroupCall* only = nullptr) const;
  /// Returns the timestamp that is drawn as 0 on the rank's row.
  std::int64_t origin_ns(Rank rank) const;
  /// The `name` of each item is its index in the group's calls.
  std::vector<SliceItem> calls_of(Rank rank, const Window& window) const;

 private:
  const TrafficGroup& group_;
  TrafficChoice choice_;
  std::map<Rank, std::int64_t> leads_ns_;
  std::int64_t first_ns_ = 0;
};

/// Returns null if the group has no such call.
const GroupCall* find_call(const TrafficGroup& group, std::string_view step, std::string_view name);

struct FoundCall {
  const TrafficGroup* group = nullptr;
  const GroupCall* call = nullptr;
};

/// Finds the call of that name which the rank started nearest to `start_ns`.
std::optional<FoundCall> call_near(const Traffic& traffic, Rank rank, std::string_view name,
                                   std::int64_t start_ns);

}  // namespace ascendtool::profile::viewer
