#pragma once

#include <vector>

#include "profile/model/cluster.h"
#include "profile/read/database/input_database.h"

// These functions read steps and communication from a rank's analysis database and from
// `cluster_analysis.db`. Each throws a FileError if its database is unreadable.

namespace ascendtool::profile {

struct Analysis {
  std::vector<Step> steps;
  std::vector<Call> calls;
  std::vector<Link> links;
  std::vector<Warning> warnings;
};

Analysis read_analysis_database(const std::string& path);

/// Fills in only the cluster's rows. The caller derives the ranks and the stages from them.
Cluster read_cluster_database(const std::string& path, std::vector<Warning>& warnings);

}  // namespace ascendtool::profile
