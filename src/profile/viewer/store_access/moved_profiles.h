#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "base/parallel/job.h"
#include "profile/store/store.h"
#include "profile/viewer/store_access/markers.h"

namespace ascendtool::profile::viewer {

/// Holds markers that are to be copied into a store once its import has ended.
struct MarkersToCopy {
  std::vector<Marker> markers;
  /// This gives the new location of each entry that the markers name, if the store will have it.
  std::map<std::int64_t, std::string> locations;
};

/// A store of the cache is named after the paths of its profile, but its markers belong to the profile,
/// wherever that goes. If `store` has the markers of another run, this sets it aside, where it can be found
/// again. If another store has those of exactly the `found` inputs, this gives it the name `store`. If it
/// shares only some of them, it stays, and its markers are returned.
MarkersToCopy follow_moved_profile(const std::string& store, std::span<const ProfileInput> found,
                                   Source preferred, Job& job);

void copy_markers(const MarkersToCopy& copied, const std::string& store);

}  // namespace ascendtool::profile::viewer
