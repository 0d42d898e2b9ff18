#pragma once

#include <string>
#include <vector>

#include "profile/viewer/store_access/listing.h"
#include "profile/viewer/timeline/timeline.h"

namespace ascendtool::profile::viewer {

struct LaneGroup {
  /// This is the group's hash, or the known end of the hash, or else the name from the lane.
  std::string key;
  Ranks ranks;  ///< empty if unknown
};

/// `lane` must be a `Group` lane.
LaneGroup group_of(const Listing& listing, const ListedRank& rank, const Timeline& timeline,
                   const Lane& lane);

/// Returns the entry ids of those `members` that belong to the same run as `rank`.
std::vector<std::int64_t> entry_ids_of(const Listing& listing, const ListedRank& rank, const Ranks& members);

}  // namespace ascendtool::profile::viewer
