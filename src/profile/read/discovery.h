#pragma once

#include <string>
#include <vector>

#include "profile/model/paths.h"
#include "profile/read/capture_files.h"

namespace ascendtool::profile {

inline constexpr std::string_view kClusterOutput = "cluster_analysis_output";
inline constexpr std::string_view kClusterDatabase = "cluster_analysis.db";
// The text form of that database.
inline constexpr std::string_view kClusterSteps = "cluster_step_trace_time.csv";
inline constexpr std::string_view kClusterCalls = "cluster_communication.json";
inline constexpr std::string_view kClusterMatrix = "cluster_communication_matrix.json";
inline constexpr std::string_view kClusterGroups = "communication_group.json";

struct Discovery {
  std::vector<EntryFiles> entries;
  /// What msprof-analyze wrote: each a `cluster_analysis_output` folder, or a database that the user named.
  Paths cluster_outputs;
  std::vector<Warning> warnings;
};

/// Walks each path to any depth. What several paths or links reach is found once. Throws a FileError for a
/// path that does not exist.
Discovery discover(const Paths& paths);

}  // namespace ascendtool::profile
