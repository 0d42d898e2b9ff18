#pragma once

#include <string>
#include <vector>

#include "profile/viewer/cluster/traffic.h"

namespace ascendtool::profile::viewer {

/// Says how much each rank sent to each other rank, and how fast.
struct Matrix {
  std::vector<std::string> names;  ///< all operator names of the chosen traffic, the total first
  Ranks ranks;
  std::vector<GroupLink> links;  ///< one for each source, target and transport
};

/// Sums the links of that name over the chosen groups and steps.
Matrix matrix_of(const Traffic& traffic, const TrafficChoice& choice, std::string_view name);

}  // namespace ascendtool::profile::viewer
