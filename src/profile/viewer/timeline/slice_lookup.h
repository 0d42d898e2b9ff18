#pragma once

#include <optional>
#include <string>

#include "profile/model/numbers.h"
#include "profile/viewer/timeline/timeline.h"

// These functions each find one slice.

namespace ascendtool::profile::viewer {

/// Finds the slice of a row at that time, or else the nearest one within `reach_ns`.
std::optional<PlacedSlice> pick(const Timeline& timeline, RowKey row, std::int64_t ts_ns,
                                std::int64_t reach_ns);

/// Finds the slice of a row whose start is nearest to `start_ns`, if it is within `reach_ns`.
std::optional<PlacedSlice> starting_near(const Timeline& timeline, RowKey row, std::int64_t start_ns,
                                         std::int64_t reach_ns);

std::optional<PlacedSlice> neighbour_of(const Timeline& timeline, const PlacedSlice& slice, bool is_next);

/// Holds a time from a table's row, and whatever else the row says about the slice there.
struct Place {
  std::int64_t ns = 0;
  std::optional<std::int64_t> dur_ns;
  std::optional<std::int64_t> lane;
  std::optional<std::int64_t> depth;
  std::optional<std::string> name;
};

/// Finds the slice that starts there, or else the innermost slice of that name around the time, such as the
/// operator of an allocation. Returns nothing if the place has neither a lane nor a name.
std::optional<PlacedSlice> locate(const Timeline& timeline, const Place& place);

/// Finds the same occurrence of a slice's name on another rank, in the same kind of process.
class Counterpart {
 public:
  Counterpart(const Timeline& timeline, const PlacedSlice& slice);

  std::optional<PlacedSlice> on(const Timeline& other) const;

 private:
  std::vector<PlacedSlice> occurrences_in(const Timeline& timeline) const;

  std::string name_;
  std::string process_;
  Role role_;
  std::size_t occurrence_ = 0;
};

}  // namespace ascendtool::profile::viewer
