#pragma once

#include "profile/viewer/cluster/traffic.h"
#include "profile/viewer/tables/result_table.h"

namespace ascendtool::profile::viewer {

/// Returns the breakdown of each rank's time in one step, or its mean over all steps.
ResultTable rank_times(const Cluster& cluster, const std::optional<std::string>& step);
/// Returns the same breakdown for each step of one rank.
ResultTable rank_steps(const Cluster& cluster, Rank rank);

ResultTable late_calls_table(const ListedCluster& cluster, const Traffic& traffic,
                             const TrafficChoice& choice, Rank rank);
/// Returns a row for each call, which says how much its ranks differ.
ResultTable calls_table(const Traffic& traffic, const TrafficChoice& choice);
/// Returns a row for each rank, with sums over the calls of that name, or over all calls.
ResultTable rank_calls(const ListedCluster& cluster, const Traffic& traffic, const TrafficChoice& choice,
                       const std::optional<std::string>& name);

}  // namespace ascendtool::profile::viewer
