#pragma once

#include "profile/viewer/cluster/traffic.h"
#include "profile/viewer/tables/result_table.h"

namespace ascendtool::profile::view {

/// Where each rank's time went in one step, or on average.
ResultTable rank_times(const Cluster& cluster, const std::optional<std::string>& step);
/// The same for each step of one rank.
ResultTable rank_steps(const Cluster& cluster, Rank rank);

ResultTable late_calls_table(const ListedCluster& cluster, const Traffic& traffic,
                             const TrafficChoice& choice, Rank rank);
/// A row for each call, with how far its ranks differ.
ResultTable calls_table(const Traffic& traffic, const TrafficChoice& choice);
/// A row for each rank, with the sums over the calls of that name, or over all.
ResultTable rank_calls(const ListedCluster& cluster, const Traffic& traffic, const TrafficChoice& choice,
                       const std::optional<std::string>& name);

}  // namespace ascendtool::profile::view
