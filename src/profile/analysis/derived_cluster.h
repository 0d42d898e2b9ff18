#pragma once

#include <span>
#include <vector>

#include "profile/model/cluster.h"

namespace ascendtool::profile {

/// What msprof-analyze would make of these entries, which have distinct ranks and are in their order. Warns
/// if ranks are missing. Judges nothing.
Cluster derive_cluster(std::span<const RankCapture> entries, std::vector<std::size_t> members,
                       std::vector<Warning>& warnings);

/// Gives each rank its parallel indices, unless the sizes contradict each other or the ranks.
void add_parallel_indices(const ParallelSizes& sizes, Cluster& cluster);

}  // namespace ascendtool::profile
