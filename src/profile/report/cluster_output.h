#pragma once

#include <string>
#include <vector>

#include "base/parallel/job.h"
#include "profile/model/cluster.h"

// These functions write derived clusters in the format of msprof-analyze. Every failure is a FileError.

namespace ascendtool::profile::report {

/// Writes each derived cluster to a `cluster_analysis_output` below the folder. Adds each file to `written`
/// as soon as it exists. The output is no more open than the input files.
void write_cluster_outputs(const Profile& profile, const std::vector<std::string>& input_files,
                           const std::string& folder, Job& job, std::vector<std::string>& written);

/// Holds the data for one `cluster_analysis_output`.
struct ClusterOutput {
  const Cluster& cluster;
  std::vector<const RankCapture*> captures;
  std::vector<RankCall> calls;  ///< includes the totals
};

void write_cluster_text(const ClusterOutput& output, const std::string& folder,
                        std::vector<std::string>& written);
std::string write_cluster_database(const ClusterOutput& output, const std::string& folder);

/// Formats the ranks as Python prints a tuple, such as "(0, 1)" or "(2,)".
std::string tuple_text(const Ranks& ranks);

}  // namespace ascendtool::profile::report
