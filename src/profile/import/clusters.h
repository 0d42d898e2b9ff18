#pragma once

#include <string>
#include <vector>

#include "profile/model/cluster.h"

namespace ascendtool::profile {

/// Returns a cluster for each run among the captures that no imported cluster covers, with the findings of
/// profile/advice. The profile gets the warnings.
std::vector<Cluster> derive_clusters(const std::vector<bool>& is_covered, Profile& profile);

/// Imports the outputs of msprof-analyze, derives clusters from the captures that those do not describe, and
/// applies the rules of profile/advice to all clusters.
void add_clusters(const std::vector<std::string>& outputs, Source preferred, Profile& profile);

}  // namespace ascendtool::profile
