#include "profile/read/path_advice.h"

#include <algorithm>
#include <array>
#include <set>

#include "base/error.h"
#include "base/io/folder.h"
#include "base/text/text.h"
#include "profile/read/discovery.h"
#include "profile/store/store.h"
#include "profile/store/store_search.h"

namespace ascendtool::profile {
namespace {

constexpr int kLevelsSearched = 3;
constexpr std::size_t kMostNamed = 3;
constexpr auto kArchiveEndings =
    std::to_array<std::string_view>({".zip", ".tar", ".gz", ".tgz", ".xz", ".bz2", ".zst", ".7z", ".rar"});

bool is_profile(const std::string& folder) {
  if (is_folder(join_path(folder, kFrameworkOutput)) || is_folder(join_path(folder, kMsprofOutput)))
    return true;
  return file_name_of(absolute_path(folder)) == kClusterOutput;
}

Paths files_in(const std::string& folder) {
  try {
    return list_folder(folder).files;
  } catch (const FileError&) {
    return {};
  }
}

bool is_profile_of_database(const std::string& folder) {
  return file_name_of(absolute_path(folder)).starts_with("PROF_") &&
         std::ranges::any_of(files_in(folder), is_msprof_database);
}

bool is_entry(const std::string& folder) { return is_profile(folder) || is_profile_of_database(folder); }

std::optional<std::string> profile_around(std::string path) {
  for (int level = 0; level < kLevelsSearched; ++level) {
    path = parent_of(path);
    if (is_entry(path)) return path;
  }
  return std::nullopt;
}

/// Those that are read only in a profile's folder, or if the user names them.
Paths loose_tables_in(const std::string& folder) {
  Paths tables;
  for (const std::string& name : files_in(folder)) {
    std::string path = join_path(folder, name);
    if (name.ends_with(".csv") && single_file(path, true)) tables.push_back(std::move(path));
  }
  return tables;
}

std::optional<std::string> remark_on_loose_tables(const std::string& path,
                                                  const std::vector<RankCapture>& entries) {
  Paths tables = loose_tables_in(path);
  if (tables.empty() || profile_around(tables.front())) return std::nullopt;
  for (const RankCapture& entry : entries) std::erase(tables, entry.path);
  if (tables.empty()) return std::nullopt;
  return fmt::format(
      "not read, for lying outside a folder {} or {}: {}; move them there, or name them as paths",
      kFrameworkOutput, kMsprofOutput, list_first(tables, kMostNamed));
}

std::optional<std::string> remark_on_neighbours(const RankCapture& entry) {
  if (!entry.rank || !is_folder(entry.path)) return std::nullopt;
  const std::string parent = parent_of(entry.path);
  const auto others = std::ranges::count_if(folders_in(parent), [&](const std::string& folder) {
    return file_name_of(folder) != kClusterOutput && is_entry(folder) && !is_same_file(folder, entry.path);
  });
  if (others == 0) return std::nullopt;
  return fmt::format("{} is one rank, with {} beside it; pass {} to read them all", entry.path,
                     count_of(others, "other profile"), parent);
}

/// Runs are the folders at which the paths of one rank's captures part, other than the captures themselves.
std::optional<std::string> remark_on_runs(const std::string& path, const std::vector<RankCapture>& entries) {
  std::set<std::string> runs;
  for (std::size_t i = 1; i < entries.size(); ++i) {
    const RankCapture& a = entries[i - 1];
    const RankCapture& b = entries[i];
    if (!a.rank || a.rank != b.rank || a.kind != b.kind) continue;
    const auto shared = static_cast<std::size_t>(std::ranges::mismatch(a.path, b.path).in1 - a.path.begin());
    for (const std::string* const own : {&a.path, &b.path}) {
      if (const std::size_t end = own->find('/', shared); end != std::string::npos)
        runs.insert(own->substr(0, end));
    }
  }
  if (runs.size() < 2) return std::nullopt;
  return fmt::format(
      "{} has the same ranks in {} folders, which count as repeated captures; for one run, pass one of {}",
      path, runs.size(), list_first(Paths(runs.begin(), runs.end()), kMostNamed));
}

/// For a path that gave no profile: what it is instead, and what to pass.
std::optional<std::string> advice_on(const std::string& path) {
  if (is_store(path)) return "is a store already; `ascendtool profile-view` and `profile-query` read it";
  if (const std::optional<std::string> advice = advice_on_store(path)) return "is no profile; " + *advice;
  const bool is_file = !is_folder(path);
  if (is_file &&
      std::ranges::any_of(kArchiveEndings, [&](std::string_view end) { return path.ends_with(end); }))
    return "is an archive; unpack it, and pass the folder";
  const std::string_view name = file_name_of(path);
  if (name == kFrameworkOutput || name == kMsprofOutput || is_entry(path)) return std::nullopt;
  if (const std::optional<std::string> profile = profile_around(path))
    return fmt::format("is only a part of a profile; pass {}", *profile);
  if (path_exists(join_path(path, kClusterSteps)))
    return fmt::format("holds {}, which is read only in a folder named {}", kClusterSteps, kClusterOutput);
  const Paths tables = loose_tables_in(path);
  if (tables.empty()) return std::nullopt;
  return fmt::format("holds no profile's folder, but tables that are read if you name them: {}",
                     list_first(tables, kMostNamed));
}

}  // namespace

void fail_without_profiles(const Paths& paths, const std::vector<Warning>& warnings) {
  std::vector<FileError> causes;
  for (const std::string& path : paths) {
    const bool is_explained = std::ranges::any_of(warnings, [&](const Warning& warning) {
      return warning.path.starts_with(path) && !is_same_file(warning.path, path);
    });
    if (const std::optional<std::string> advice = is_explained ? std::nullopt : advice_on(path))
      causes.emplace_back(path, *advice);
  }
  for (const Warning& warning : warnings) {
    if (std::ranges::count(causes, warning.path, &FileError::path) == 0)
      causes.emplace_back(warning.path, warning.message);
  }
  for (const std::string& path : causes.empty() ? paths : Paths()) {
    causes.emplace_back(path,
                        "holds no profile: no *_ascend_pt, *_ascend_ms or PROF_* folder, trace, profiler "
                        "database or cluster_analysis_output");
  }
  fail_with_causes("there is nothing to import:", causes);
}

std::vector<std::string> remarks_on(const Paths& paths, const std::vector<RankCapture>& entries) {
  std::vector<std::string> remarks;
  const auto add = [&](std::optional<std::string> remark) {
    if (remark) remarks.push_back(std::move(*remark));
  };
  for (const std::string& path : paths) add(remark_on_loose_tables(path, entries));
  if (paths.size() > 1) return remarks;
  if (entries.size() > 1) add(remark_on_runs(paths.front(), entries));
  if (entries.size() == 1 && paths.front().starts_with(entries.front().path))
    add(remark_on_neighbours(entries.front()));
  return remarks;
}

}  // namespace ascendtool::profile
