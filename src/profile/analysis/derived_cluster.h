#pragma once

#include <span>
#include <vector>

#include "profile/model/cluster.h"

namespace ascendtool::profile {

/// Builds the cluster that msprof-analyze would build from the captures at the indices `members`. These must
/// have distinct ranks, in ascending order. Warns if ranks are missing. Applies no rule of profile/advice.
Cluster derive_cluster(std::span<const RankCapture> captures, std::vector<std::size_t> members,
                       std::vector<Warning>& warnings);

/// Gives each rank its parallel indices, unless the sizes contradict each other or the ranks.
void add_parallel_indices(const ParallelSizes& sizes, Cluster& cluster);

}  // namespace ascendtool::profile
