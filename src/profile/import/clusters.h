#pragma once

#include <string>
#include <vector>

#include "profile/model/cluster.h"

namespace ascendtool::profile {

/// Imports the outputs of msprof-analyze, derives clusters from the entries that those do not stand for, and
/// judges them all.
void add_clusters(const std::vector<std::string>& outputs, Source preferred, Profile& profile);

}  // namespace ascendtool::profile
