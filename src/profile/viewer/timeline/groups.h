#pragma once

#include <string>
#include <vector>

#include "profile/viewer/listing.h"
#include "profile/viewer/timeline/timeline.h"

namespace ascendtool::profile::view {

struct LaneGroup {
  /// The group's hash, or as much of it as can be told, or else the name that the lane gives it.
  std::string key;
  Ranks ranks;  ///< empty if unknown
};

/// For a `Group` lane.
LaneGroup group_of(const Listing& listing, const Card& card, const Timeline& timeline, const Lane& lane);

/// Those of the same run as `card`.
std::vector<std::int64_t> cards_of(const Listing& listing, const Card& card, const Ranks& ranks);

}  // namespace ascendtool::profile::view
