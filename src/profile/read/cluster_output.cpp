#include "profile/read/cluster_output.h"

#include "base/io/folder.h"
#include "profile/model/ranks.h"
#include "profile/read/attempt.h"
#include "profile/read/communication_json.h"
#include "profile/read/database/analysis_tables.h"
#include "profile/read/discovery.h"
#include "profile/read/text_tables.h"

namespace ascendtool::profile {
namespace {

Cluster read_text(const std::string& folder, std::vector<Warning>& warnings) {
  Cluster cluster;
  const auto read = [&](std::string_view name, const std::function<void(const std::string&)>& take) {
    if (const std::string path = join_path(folder, name); path_exists(path))
      attempt(path, warnings, [&] { take(path); });
  };
  read(kClusterSteps, [&](const std::string& path) { read_cluster_steps(path, cluster, warnings); });
  read(kClusterCalls, [&](const std::string& path) { read_cluster_calls(path, cluster); });
  read(kClusterMatrix, [&](const std::string& path) { cluster.links = read_cluster_matrix(path); });
  read(kClusterGroups, [&](const std::string& path) { cluster.groups = read_cluster_groups(path); });
  return cluster;
}

void collect_ranks(Cluster& cluster) {
  for (const RankStep& row : cluster.rank_steps) cluster.ranks.push_back(row.rank);
  for (const auto* calls : {&cluster.call_totals, &cluster.imported_calls}) {
    for (const RankCall& call : *calls) cluster.ranks.push_back(call.rank);
  }
  for (const StageStep& row : cluster.stage_steps) {
    if (!row.ranks.empty()) cluster.stages.push_back(row.ranks);
  }
  cluster.ranks = sorted_distinct(std::move(cluster.ranks));
  cluster.stages = sorted_distinct(std::move(cluster.stages));
}

}  // namespace

std::optional<Cluster> read_cluster_output(const std::string& path, Source preferred,
                                           std::vector<Warning>& warnings) {
  const std::string database = is_folder(path) ? join_path(path, kClusterDatabase) : path;
  const auto holds = [&](std::string_view name) { return path_exists(join_path(path, name)); };
  const bool has_text = holds(kClusterSteps) || holds(kClusterCalls) || holds(kClusterMatrix);
  Cluster cluster;
  const bool has_read_database =
      path_exists(database) && (preferred == Source::kDatabase || !has_text) &&
      attempt(database, warnings, [&] { cluster = read_cluster_database(database); });
  if (!has_read_database && has_text) cluster = read_text(path, warnings);
  if (!cluster.has_steps() && !cluster.has_communication()) return std::nullopt;
  cluster.imported_from = path;
  collect_ranks(cluster);
  return cluster;
}

}  // namespace ascendtool::profile
