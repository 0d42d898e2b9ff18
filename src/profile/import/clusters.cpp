#include "profile/import/clusters.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "base/io/folder.h"
#include "profile/advice/cluster_rules.h"
#include "profile/analysis/cluster_steps.h"
#include "profile/analysis/derived_cluster.h"
#include "profile/analysis/described_run.h"
#include "profile/model/ranks.h"
#include "profile/read/communication_json.h"
#include "profile/read/database/analysis_tables.h"
#include "profile/read/discovery.h"
#include "profile/read/metadata.h"
#include "profile/read/step_tables.h"
#include "profile/read/try_read.h"

namespace ascendtool::profile {
namespace {

Cluster read_cluster_text(const ClusterFiles& files, std::vector<Warning>& warnings) {
  Cluster cluster;
  const auto read = [&](const std::string& path, const std::function<void()>& take) {
    if (!path.empty()) try_read(path, warnings, take);
  };
  read(files.steps, [&] { read_cluster_steps(files.steps, cluster, warnings); });
  read(files.calls, [&] { read_cluster_calls(files.calls, cluster); });
  read(files.matrix, [&] { cluster.links = read_cluster_matrix(files.matrix); });
  read(files.groups, [&] { cluster.groups = read_cluster_groups(files.groups); });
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

struct ClusterOutput {
  Cluster cluster;
  Source source = Source::kText;
};

/// Reads what msprof-analyze wrote, without changing it. `path` is its folder or one of its files. Returns
/// std::nullopt if there are no steps and no communication.
std::optional<ClusterOutput> read_cluster_output(const std::string& path, Source preferred,
                                                 std::vector<Warning>& warnings) {
  const ClusterFiles files = cluster_files_of(path);
  Cluster cluster;
  const bool has_read_database =
      !files.database.empty() && (preferred == Source::kDatabase || !files.has_text()) &&
      try_read(files.database, warnings, [&] { cluster = read_cluster_database(files.database, warnings); });
  if (!has_read_database && files.has_text()) cluster = read_cluster_text(files, warnings);
  if (!cluster.has_steps() && !cluster.has_communication()) return std::nullopt;
  cluster.imported_from = path;
  collect_ranks(cluster);
  return ClusterOutput{std::move(cluster), has_read_database ? Source::kDatabase : Source::kText};
}

/// Compares both the given and the resolved paths, because ranks are often linked into one folder.
bool is_under(const std::string& path, const std::string& folder) {
  const auto inside = [](const std::string& inner, const std::string& outer) {
    return join_path(inner, "").starts_with(join_path(outer, ""));
  };
  return inside(absolute_path(path), absolute_path(folder)) || inside(location_of(path), location_of(folder));
}

/// Returns the folder whose ranks an output of msprof-analyze describes. That is the one above the output's
/// own folder, unless its files lie among the ranks.
std::string scope_of(const std::string& output, const std::vector<RankCapture>& captures) {
  const std::string folder = is_folder(output) ? output : parent_of(output);
  const auto is_inside = [&](const RankCapture& capture) { return is_under(capture.path, folder); };
  const bool is_own_folder = file_name_of(absolute_path(folder)) == kClusterOutput ||
                             (folder == output && std::ranges::none_of(captures, is_inside));
  return is_own_folder ? parent_of(folder) : folder;
}

bool is_analysed(const RankCapture& capture) { return !capture.steps.empty() || capture.communication; }

/// msmonitor and filter_db only add timelines to a run.
bool is_of_run(const RankCapture& capture) {
  return is_analysed(capture) ||
         (capture.kind != CaptureKind::kMsmonitor && !is_from_filter_db(capture.path));
}

/// Returns the captures with a rank that pass the test, by kind and capture number.
template <class Test>
Runs runs_among(const std::vector<RankCapture>& captures, const Test& is_wanted) {
  Runs runs;
  for (std::size_t i = 0; i < captures.size(); ++i) {
    const RankCapture& capture = captures[i];
    if (capture.rank && is_of_run(capture) && is_wanted(i))
      runs[{word_for(capture.kind), capture.capture_number}].push_back(i);
  }
  return runs;
}

/// Links the output's ranks to their captures, and marks the run that it describes.
void mark_covered(Cluster& cluster, Profile& profile, std::vector<bool>& is_covered) {
  const std::string scope = scope_of(cluster.imported_from, profile.captures);
  const auto is_beside = [&](std::size_t i) { return is_under(profile.captures[i].path, scope); };
  const auto link_rank = [&](std::size_t i) {
    const std::optional<Rank> rank = profile.captures[i].rank;
    if (rank && std::ranges::binary_search(cluster.ranks, *rank)) cluster.capture_of_rank[*rank] = i;
  };
  Runs runs = runs_among(profile.captures, is_beside);
  // The steps of an output in a folder of its own would stand for any capture that has none.
  if (runs.empty())
    runs = runs_among(profile.captures, [&](std::size_t i) { return profile.captures[i].steps.empty(); });
  const DescribedRun run = find_described_run(cluster, profile.captures, runs);
  // A capture that filter_db has reduced counts only if its rank has no other.
  for (std::size_t i = 0; i < profile.captures.size(); ++i) {
    if (!is_of_run(profile.captures[i]) && is_beside(i)) link_rank(i);
  }
  std::ranges::for_each(run.members, link_rank);
  for (const std::size_t member : run.members) is_covered[member] = run.lacked_ranks.empty();
  cluster.is_stale = run.has_newer_run || !run.lacked_ranks.empty();
  if (!cluster.is_stale) return;
  warn_once(profile.warnings,
            {WarningCode::kStaleClusterOutput, "",
             fmt::format("{} {}; the ranks beside it were analysed anew", cluster.imported_from,
                         run.has_newer_run ? "does not match the newest run in its folder"
                                           : fmt::format("lacks ranks ({})", ranks_text(run.lacked_ranks)))});
}

}  // namespace

std::vector<Cluster> derive_clusters(const std::vector<bool>& is_covered, Profile& profile) {
  const auto needs_cluster = [&](std::size_t i) {
    return !is_covered[i] && is_analysed(profile.captures[i]);
  };
  std::vector<Cluster> clusters;
  for (auto& [run, members] : runs_among(profile.captures, needs_cluster)) {
    if (members.size() < 2) continue;
    Cluster& cluster =
        clusters.emplace_back(derive_cluster(profile.captures, std::move(members), profile.warnings));
    add_parallel_indices(parallel_sizes_of(cluster.distributed_args), cluster);
    for (const auto rule : kClusterRules) rule(cluster);
  }
  return clusters;
}

void add_clusters(const std::vector<std::string>& outputs, Source preferred, Profile& profile) {
  std::vector<bool> is_covered(profile.captures.size());
  std::vector<Cluster> stale;
  for (const std::string& path : outputs) {
    std::optional<ClusterOutput> output = read_cluster_output(path, preferred, profile.warnings);
    if (!output) continue;
    Cluster& cluster = output->cluster;
    mark_covered(cluster, profile, is_covered);
    measure_imported_steps(cluster, output->source, profile.captures);
    for (const auto rule : kClusterRules) rule(cluster);
    (cluster.is_stale ? stale : profile.clusters).push_back(std::move(cluster));
  }
  std::ranges::move(derive_clusters(is_covered, profile), std::back_inserter(profile.clusters));
  // People read the first cluster, and the viewer opens on it.
  std::ranges::move(stale, std::back_inserter(profile.clusters));
}

}  // namespace ascendtool::profile
