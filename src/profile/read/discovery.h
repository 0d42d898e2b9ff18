#pragma once

#include <string>
#include <vector>

#include "profile/read/capture_files.h"

namespace ascendtool::profile {

inline constexpr std::string_view kClusterOutput = "cluster_analysis_output";
inline constexpr std::string_view kClusterDatabase = "cluster_analysis.db";
// These four files are the text form of that database.
inline constexpr std::string_view kClusterSteps = "cluster_step_trace_time.csv";
inline constexpr std::string_view kClusterCalls = "cluster_communication.json";
inline constexpr std::string_view kClusterMatrix = "cluster_communication_matrix.json";
inline constexpr std::string_view kClusterGroups = "communication_group.json";

struct Discovery {
  std::vector<CaptureFiles> captures;
  /// Each output of msprof-analyze is a `cluster_analysis_output` folder, or a database that the user named.
  Paths cluster_outputs;
  std::vector<Warning> warnings;
};

/// Searches each path to any depth. A capture that several paths or links reach is found once. Throws a
/// FileError for a path that does not exist.
Discovery discover(const Paths& paths);

}  // namespace ascendtool::profile
