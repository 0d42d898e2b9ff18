#include "profile/read/cluster_files.h"

#include <algorithm>

#include "base/error.h"
#include "base/formats/json_cursor.h"
#include "base/io/file.h"
#include "base/io/folder.h"
#include "base/io/path_search.h"
#include "base/io/text_file.h"
#include "base/text/text.h"
#include "profile/sql/database.h"
#include "profile/store/format.h"

namespace ascendtool::profile {
namespace {

using ClusterFile = std::string ClusterFiles::*;

constexpr auto kClusterFileNames = std::to_array<std::pair<std::string_view, ClusterFile>>({
    {kClusterDatabase, &ClusterFiles::database},
    {kClusterSteps, &ClusterFiles::steps},
    {kClusterCalls, &ClusterFiles::calls},
    {kClusterMatrix, &ClusterFiles::matrix},
    {kClusterGroups, &ClusterFiles::groups},
});

bool is_cluster_database(const std::string& path) {
  return sql::Database(path, sql::Access::kImmutable, path).number(R"(
    SELECT count(*) FROM sqlite_master WHERE lower(name) IN ('clustersteptracetime', 'clustercommunicationtime',
      'clustercommanalyzertime', 'clustercommunicationmatrix', 'clustercommanalyzermatrix'))") > 0;
}

/// A rank's own files have the same members, but under steps, where a cluster's have sets of ranks.
ClusterFile kind_of_cluster_json(std::string_view head) {
  JsonCursor json(head);
  json.expect('{');
  const std::string key = json.text();
  json.expect(':');
  if ((key == "collective" || key == "p2p") && json.is_at('[')) return &ClusterFiles::groups;
  if (!key.starts_with('(') && key != "p2p") return nullptr;
  if (contains(head, "\"Communication Time Info\"")) return &ClusterFiles::calls;
  return contains(head, "\"Transport Type\"") ? &ClusterFiles::matrix : nullptr;
}

bool is_cluster_step_header(std::string_view line) {
  const std::string lower = lower_case(line);
  return std::ranges::all_of(std::array{"step", "type", "index", "computing", "communication", "free"},
                             [&](std::string_view column) { return contains(lower, column); });
}

/// Returns null for any other file, and for one that cannot be read.
ClusterFile kind_by_contents(const std::string& path) {
  constexpr std::uint64_t kHeadBytes = 64 << 10;
  try {
    const File file(path);
    if (file.head().starts_with("SQLite format 3"))
      return is_cluster_database(path) ? &ClusterFiles::database : nullptr;
    const std::string bytes = file.read(0, std::min(file.size(), kHeadBytes));
    const std::string_view head = without_byte_order_mark(bytes);
    if (trim(head).starts_with('{') || trim(head).starts_with('[')) return kind_of_cluster_json(head);
    return std::ranges::any_of(split(head, '\n'), is_cluster_step_header) ? &ClusterFiles::steps : nullptr;
  } catch (const FileError&) {
    return nullptr;
  } catch (const JsonCursor::Broken&) {
    return nullptr;
  }
}

ClusterFile kind_by_name(std::string_view name) {
  const auto* const known =
      std::ranges::find(kClusterFileNames, name, &decltype(kClusterFileNames)::value_type::first);
  return known == kClusterFileNames.end() ? nullptr : known->second;
}

}  // namespace

Paths ClusterFiles::all() const {
  Paths paths{database, steps, calls, matrix, groups};
  std::erase(paths, "");
  return paths;
}

bool may_be_cluster_file(std::string_view name) {
  // Closing a store's catalogue would drop the locks that this process has on it.
  return !name.starts_with('.') && name != kCatalogueName &&
         (name.ends_with(".db") || name.ends_with(".csv") || name.ends_with(".json"));
}

ClusterFiles cluster_files_of(const std::string& output) {
  Paths paths{output};
  if (is_folder(output)) {
    paths = list_if_readable(output).files;
    std::erase_if(paths, std::not_fn(may_be_cluster_file));
    for (std::string& path : paths) path = join_path(output, path);
  }
  ClusterFiles named;
  ClusterFiles renamed;
  bool has_several_runs = false;
  for (const std::string& path : paths) {
    if (const ClusterFile by_name = kind_by_name(file_name_of(path))) {
      named.*by_name = path;
    } else if (const ClusterFile kind = kind_by_contents(path)) {
      has_several_runs = !std::exchange(renamed.*kind, path).empty() || has_several_runs;
    }
  }
  for (const auto& [name, kind] : kClusterFileNames) {
    if (has_several_runs || (!(named.*kind).empty() && !(renamed.*kind).empty())) return named;
  }
  for (const auto& [name, kind] : kClusterFileNames) named.*kind += renamed.*kind;
  return named;
}

}  // namespace ascendtool::profile
