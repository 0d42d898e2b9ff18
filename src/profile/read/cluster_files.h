#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "profile/read/capture_files.h"

namespace ascendtool::profile {

inline constexpr std::string_view kClusterOutput = "cluster_analysis_output";
inline constexpr std::string_view kClusterDatabase = "cluster_analysis.db";
// These four files are the text form of that database.
inline constexpr std::string_view kClusterSteps = "cluster_step_trace_time.csv";
inline constexpr std::string_view kClusterCalls = "cluster_communication.json";
inline constexpr std::string_view kClusterMatrix = "cluster_communication_matrix.json";
inline constexpr std::string_view kClusterGroups = "communication_group.json";

/// Holds the files of one output of msprof-analyze. A path is empty if the output lacks that file.
struct ClusterFiles {
  std::string database, steps, calls, matrix, groups;

  bool has_text() const { return !steps.empty() || !calls.empty() || !matrix.empty(); }
  /// The groups alone say nothing about a run.
  bool has_results() const { return has_text() || !database.empty(); }
  Paths all() const;
};

/// `output` is a folder or one file. A file is known by msprof-analyze's name for it, or else by its
/// contents. If a folder has two files of one kind, nothing shows which files belong together, and only those
/// with these names count.
ClusterFiles cluster_files_of(const std::string& output);

/// Returns false for a file that is not worth opening, when a folder is searched.
bool may_be_cluster_file(std::string_view name);

}  // namespace ascendtool::profile
