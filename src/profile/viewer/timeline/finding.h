#pragma once

#include <optional>
#include <string>

#include "profile/viewer/timeline/timeline.h"

// Ways to one slice.

namespace ascendtool::profile::view {

/// Tables that hold microseconds as doubles are off by up to this much.
inline constexpr std::int64_t kTableErrorNs = 1000;

/// The slice of a row at that moment, or else the nearest within reach.
std::optional<PlacedSlice> pick(const Timeline& timeline, RowKey row, std::int64_t ts_ns,
                                std::int64_t reach_ns);

/// The slice of a row whose start is nearest to that moment, if it is within reach.
std::optional<PlacedSlice> starting_near(const Timeline& timeline, RowKey row, std::int64_t start_ns,
                                         std::int64_t reach_ns);

std::optional<PlacedSlice> neighbour_of(const Timeline& timeline, const PlacedSlice& slice, bool is_next);

/// A moment from some table, and what else that says of a slice there.
struct Place {
  std::int64_t ns = 0;
  std::optional<std::int64_t> dur_ns;
  std::optional<std::int64_t> lane;
  std::optional<std::int64_t> depth;
  std::optional<std::string> name;
};

/// The slice that starts there, or else the innermost of that name that holds the moment, as the operator of
/// an allocation does. None unless the place has a lane or a name.
std::optional<PlacedSlice> locate(const Timeline& timeline, const Place& place);

/// The slice on another card that is the same occurrence of the same name in a like process.
class Counterpart {
 public:
  Counterpart(const Timeline& timeline, const PlacedSlice& slice);

  std::optional<PlacedSlice> on(const Timeline& other) const;

 private:
  std::vector<PlacedSlice> namesakes(const Timeline& timeline) const;

  std::string name_;
  std::string process_;
  Role role_;
  std::size_t occurrence_ = 0;
};

}  // namespace ascendtool::profile::view
