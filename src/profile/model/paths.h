#pragma once

#include <string>
#include <vector>

namespace ascendtool::profile {

/// The same for a file or folder, however it is reached.
std::string location_of(const std::string& path);
/// Their paths, with the linked ones. None if `path` is no readable folder.
std::vector<std::string> folders_in(const std::string& path);

}  // namespace ascendtool::profile
