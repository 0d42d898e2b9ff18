#pragma once

#include <string>
#include <vector>

#include "profile/read/discovery.h"

// These messages help a user whose path is a level too high or too low.

namespace ascendtool::profile {

/// Throws an Error that says what the paths are instead, and what to pass.
[[noreturn]] void fail_without_profiles(const Paths& paths, const std::vector<Warning>& warnings);

/// Returns notes for the case that the paths hold profiles, but perhaps fewer or more than the user meant.
std::vector<std::string> notes_on_paths(const Paths& paths, const std::vector<RankCapture>& captures);

}  // namespace ascendtool::profile
