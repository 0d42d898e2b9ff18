#pragma once

#include <optional>
#include <string>

namespace ascendtool::profile {

/// Returns a hint for a path that exists but is not a store. There is one if the path is a damaged store, is
/// part of a store, or has stores up to two levels below it.
std::optional<std::string> store_path_hint(const std::string& path);

}  // namespace ascendtool::profile
