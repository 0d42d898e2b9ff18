#pragma once

#include <span>
#include <string>

#include "base/parallel/job.h"
#include "profile/store/store.h"

namespace ascendtool::profile::viewer {

/// A store of the cache is named after the paths of its profile, but its markers belong to the profile,
/// wherever that goes. This gives the name `store` to the store that has the markers of the `found` inputs. A
/// store of that name that has the markers of another run is set aside, where it can be found again.
void follow_moved_profile(const std::string& store, std::span<const ProfileInput> found, Job& job);

}  // namespace ascendtool::profile::viewer
