#pragma once

#include <string>
#include <vector>

namespace ascendtool::profile {

/// Returns a path that is the same however the file or folder is reached.
std::string location_of(const std::string& path);
/// Returns the paths of the sub-folders, including linked ones, or nothing if `path` is not a readable
/// folder.
std::vector<std::string> folders_in(const std::string& path);

}  // namespace ascendtool::profile
