#pragma once

#include <map>
#include <optional>
#include <vector>

#include "profile/viewer/cluster/traffic.h"
#include "profile/viewer/pixels.h"

namespace ascendtool::profile::view {

/// The calls of a group on one time axis, with a row for each rank. Its times count from the first call.
class CallRows {
 public:
  /// With `anchor`, each rank is moved so that this call ends at one moment on all.
  CallRows(const TrafficGroup& group, TrafficChoice choice, const GroupCall* anchor);

  /// Of all chosen calls, or of one. None if no start is known.
  std::optional<Range> extent(const GroupCall* only = nullptr) const;
  /// The moment since 1970 that is 0 on that row.
  std::int64_t origin_ns(Rank rank) const;
  /// The `name` of each is its place in the group's calls.
  std::vector<SliceItem> calls_of(Rank rank, const Window& window) const;

 private:
  const TrafficGroup& group_;
  TrafficChoice choice_;
  std::map<Rank, std::int64_t> leads_ns_;
  std::int64_t first_ns_ = 0;
};

/// Null if the group has no such call.
const GroupCall* find_call(const TrafficGroup& group, std::string_view step, std::string_view name);

struct FoundCall {
  const TrafficGroup* group = nullptr;
  const GroupCall* call = nullptr;
};

/// The call of that name which the rank started nearest to that moment.
std::optional<FoundCall> call_near(const Traffic& traffic, Rank rank, std::string_view name,
                                   std::int64_t start_ns);

}  // namespace ascendtool::profile::view
