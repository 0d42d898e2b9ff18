#include "profile/import/clusters.h"

#include <fmt/core.h>

#include <map>

#include "base/io/folder.h"
#include "profile/advice/rules.h"
#include "profile/analysis/derived_cluster.h"
#include "profile/model/ranks.h"
#include "profile/read/attempt.h"
#include "profile/read/communication_json.h"
#include "profile/read/database/analysis_tables.h"
#include "profile/read/discovery.h"
#include "profile/read/metadata.h"
#include "profile/read/text_tables.h"

namespace ascendtool::profile {
namespace {

Cluster read_cluster_text(const std::string& folder, std::vector<Warning>& warnings) {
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

/// Reads what msprof-analyze wrote, without changing it. `path` is its folder or its database. Returns
/// std::nullopt if there are no steps and no communication.
std::optional<Cluster> read_cluster_output(const std::string& path, Source preferred,
                                           std::vector<Warning>& warnings) {
  const std::string database = is_folder(path) ? join_path(path, kClusterDatabase) : path;
  const auto holds = [&](std::string_view name) { return path_exists(join_path(path, name)); };
  const bool has_text = holds(kClusterSteps) || holds(kClusterCalls) || holds(kClusterMatrix);
  Cluster cluster;
  const bool has_read_database =
      path_exists(database) && (preferred == Source::kDatabase || !has_text) &&
      attempt(database, warnings, [&] { cluster = read_cluster_database(database); });
  if (!has_read_database && has_text) cluster = read_cluster_text(path, warnings);
  if (!cluster.has_steps() && !cluster.has_communication()) return std::nullopt;
  cluster.imported_from = path;
  collect_ranks(cluster);
  return cluster;
}

/// The folder whose ranks an output stands for.
std::string scope_of(const std::string& output) {
  std::string folder = is_folder(output) ? output : parent_of(output);
  if (file_name_of(absolute_path(folder)) == kClusterOutput) folder = parent_of(folder);
  return folder;
}

/// By their paths or by where those lead: ranks are often linked into one folder.
bool is_under(const std::string& path, const std::string& folder) {
  const auto inside = [](const std::string& inner, const std::string& outer) {
    return join_path(inner, "").starts_with(join_path(outer, ""));
  };
  return inside(absolute_path(path), absolute_path(folder)) || inside(location_of(path), location_of(folder));
}

bool is_analysed(const RankCapture& entry) { return !entry.steps.empty() || entry.communication; }

/// As for msprof-analyze, a rank's newest capture counts. What filter_db left of it counts only alone.
void cover(std::size_t place, const std::vector<RankCapture>& entries, Cluster& cluster) {
  std::size_t& known = cluster.covered.try_emplace(*entries[place].rank, place).first->second;
  if (is_analysed(entries[place]) || !is_analysed(entries[known])) known = place;
}

void mark_covered(Cluster& cluster, Profile& profile, std::vector<bool>& is_covered) {
  const std::string scope = scope_of(cluster.imported_from);
  Ranks missing;
  for (std::size_t i = 0; i < profile.entries.size(); ++i) {
    const RankCapture& entry = profile.entries[i];
    if (!is_under(entry.path, scope)) continue;
    is_covered[i] = true;
    if (!entry.rank) continue;
    if (std::ranges::binary_search(cluster.ranks, *entry.rank)) {
      cover(i, profile.entries, cluster);
    } else if (!entry.steps.empty()) {
      missing.push_back(*entry.rank);
    }
  }
  if (missing.empty()) return;
  warn_once(profile.warnings,
            {WarningCode::kStaleClusterOutput, "",
             fmt::format(
                 "{} lacks ranks that lie beside it ({}); move it away to have the cluster derived from them",
                 cluster.imported_from, ranks_text(sorted_distinct(missing)))});
}

}  // namespace

void add_clusters(const std::vector<std::string>& outputs, Source preferred, Profile& profile) {
  std::vector<bool> is_covered(profile.entries.size());
  for (const std::string& output : outputs) {
    if (std::optional<Cluster> cluster = read_cluster_output(output, preferred, profile.warnings))
      mark_covered(profile.clusters.emplace_back(std::move(*cluster)), profile, is_covered);
  }
  std::map<std::pair<std::string_view, std::int64_t>, std::vector<std::size_t>> runs;
  for (std::size_t i = 0; i < profile.entries.size(); ++i) {
    const RankCapture& entry = profile.entries[i];
    if (!is_covered[i] && entry.rank && is_analysed(entry))
      runs[{word_for(entry.kind), entry.capture}].push_back(i);
  }
  for (auto& [run, members] : runs) {
    if (members.size() < 2) continue;
    Cluster& cluster =
        profile.clusters.emplace_back(derive_cluster(profile.entries, std::move(members), profile.warnings));
    add_parallel_indices(parallel_sizes_of(cluster.distributed_args), cluster);
  }
  for (Cluster& cluster : profile.clusters) {
    for (const auto rule : kClusterRules) rule(cluster);
  }
}

}  // namespace ascendtool::profile
