#pragma once

#include <optional>
#include <string>

namespace ascendtool::profile {

/// For a path that exists and is no store, but part of one or up to two levels above some: what to pass.
std::optional<std::string> advice_on_store(const std::string& path);

}  // namespace ascendtool::profile
