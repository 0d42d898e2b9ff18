#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profile/model/capture.h"
#include "profile/model/cluster.h"

// Each reader adds a warning for damage that it can read past. It throws a FileError for a file of which
// nothing can be used.

namespace ascendtool::profile {

/// Reads `step_trace_time.csv`.
std::vector<Step> read_steps(const std::string& path, std::vector<Warning>& warnings);

/// Reads `cluster_step_trace_time.csv`.
void read_cluster_steps(const std::string& path, Cluster& cluster, std::vector<Warning>& warnings);

/// Adds one row of a cluster's step table. Its `type` is `rank` or `stage`.
void add_cluster_step(std::string_view type, std::string_view index, Step step,
                      std::optional<ParallelIndex> place, Cluster& cluster);

}  // namespace ascendtool::profile
