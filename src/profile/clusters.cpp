#include "profile/clusters.h"

#include <fmt/core.h>

#include <map>

#include "base/io/folder.h"
#include "profile/analysis/derivation.h"
#include "profile/analysis/slowness.h"
#include "profile/model/ranks.h"
#include "profile/read/cluster_output.h"
#include "profile/read/discovery.h"

namespace ascendtool::profile {
namespace {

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
    if (members.size() > 1)
      profile.clusters.push_back(derive_cluster(profile.entries, std::move(members), profile.warnings));
  }
  for (Cluster& cluster : profile.clusters) {
    judge_ranks(cluster);
    cluster.slow_links = find_slow_links(cluster.links);
  }
}

}  // namespace ascendtool::profile
