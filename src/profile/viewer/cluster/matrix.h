#pragma once

#include <string>
#include <vector>

#include "profile/viewer/cluster/traffic.h"

namespace ascendtool::profile::view {

/// Who sent how much to whom, and how fast.
struct Matrix {
  std::vector<std::string> names;  ///< all that the chosen traffic has; the total first
  Ranks ranks;
  std::vector<GroupLink> links;  ///< one for each source, target and transport
};

/// Sums the links of that name over the chosen groups and steps.
Matrix matrix_of(const Traffic& traffic, const TrafficChoice& choice, std::string_view name);

}  // namespace ascendtool::profile::view
