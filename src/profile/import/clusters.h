#pragma once

#include <string>
#include <vector>

#include "profile/model/cluster.h"

namespace ascendtool::profile {

/// Imports the outputs of msprof-analyze, derives clusters from the captures that those do not describe, and
/// applies the rules of profile/advice to all clusters.
void add_clusters(const std::vector<std::string>& outputs, Source preferred, Profile& profile);

}  // namespace ascendtool::profile
