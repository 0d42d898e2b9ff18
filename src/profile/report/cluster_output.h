#pragma once

#include <string>
#include <vector>

#include "base/parallel/job.h"
#include "profile/model/cluster.h"

// Derived clusters in the format of msprof-analyze. Every failure is a FileError.

namespace ascendtool::profile::report {

/// Writes each to a `cluster_analysis_output` below the folder, and adds the files to `written` as it goes.
void write_cluster_outputs(const profile::Profile& profile, const std::string& folder, Job& job,
                           std::vector<std::string>& written);

/// What one of those holds.
struct ClusterOutput {
  const profile::Cluster& cluster;
  std::vector<const profile::RankCapture*> entries;
  std::vector<profile::RankCall> calls;  ///< with the totals
};

void write_cluster_text(const ClusterOutput& output, const std::string& folder,
                        std::vector<std::string>& written);
std::string write_cluster_database(const ClusterOutput& output, const std::string& folder);

/// As Python prints a tuple: "(0, 1)" or "(2,)".
std::string tuple_text(const profile::Ranks& ranks);

}  // namespace ascendtool::profile::report
