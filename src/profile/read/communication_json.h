#pragma once

#include <string>
#include <vector>

#include "profile/model/cluster.h"

// These functions read the JSON files about communication. Each throws a FileError if its file is unreadable.

namespace ascendtool::profile {

/// Reads `communication.json`, nested by steps or flat, and skips its totals.
std::vector<Call> read_calls(const std::string& path);
/// Reads `communication_matrix.json`. The flat form is converted to totals and samples.
std::vector<Link> read_matrix(const std::string& path);

/// Reads `cluster_communication.json`.
void read_cluster_calls(const std::string& path, Cluster& cluster);
/// Reads `cluster_communication_matrix.json`.
std::vector<Link> read_cluster_matrix(const std::string& path);
/// Reads `communication_group.json`.
std::vector<CommunicationGroup> read_cluster_groups(const std::string& path);

/// Adds the call to the cluster's totals or to its calls, depending on its name.
void add_imported_call(RankCall call, Cluster& cluster);

}  // namespace ascendtool::profile
