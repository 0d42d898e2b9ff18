#pragma once

#include <string>
#include <vector>

#include "profile/read/discovery.h"

// What to tell a user whose path is a level too high or too low.

namespace ascendtool::profile {

/// Throws an Error that says what the paths are instead, and what to pass.
[[noreturn]] void fail_without_profiles(const Paths& paths, const std::vector<Warning>& warnings);

/// For paths that gave some: how that may be less or more than was meant.
std::vector<std::string> remarks_on(const Paths& paths, const std::vector<RankCapture>& entries);

}  // namespace ascendtool::profile
