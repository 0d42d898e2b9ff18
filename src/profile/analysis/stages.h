#pragma once

#include <vector>

#include "profile/model/cluster.h"

namespace ascendtool::profile {

/// Returns the sorted stages of the pipeline that the metadata names, or nothing if it names no pipeline.
std::vector<Ranks> stages_of(const std::vector<CommunicationGroup>& groups);

/// Returns the sets of ranks that should do equal work.
std::vector<Ranks> peer_sets_of(const Cluster& cluster);

}  // namespace ascendtool::profile
