#include "profile/import/path_hints.h"

#include <algorithm>
#include <array>
#include <set>

#include "base/error.h"
#include "base/io/folder.h"
#include "base/io/path_search.h"
#include "base/text/text.h"
#include "profile/read/discovery.h"
#include "profile/store/store.h"
#include "profile/store/store_folder.h"

namespace ascendtool::profile {
namespace {

constexpr int kLevelsSearched = 3;
constexpr std::size_t kPathsListed = 3;
constexpr auto kArchiveExtensions =
    std::to_array<std::string_view>({".zip", ".tar", ".gz", ".tgz", ".xz", ".bz2", ".zst", ".7z", ".rar"});

bool has_profiler_output(const std::string& folder) {
  if (is_folder(join_path(folder, kFrameworkOutput)) || is_folder(join_path(folder, kMsprofOutput)))
    return true;
  return file_name_of(absolute_path(folder)) == kClusterOutput;
}

bool has_msprof_database(const std::string& folder) {
  return file_name_of(absolute_path(folder)).starts_with("PROF_") &&
         std::ranges::any_of(list_if_readable(folder).files, is_msprof_database);
}

bool is_capture_folder(const std::string& folder) {
  return has_profiler_output(folder) || has_msprof_database(folder);
}

std::optional<std::string> enclosing_profile(const std::string& path) {
  return folder_above(path, kLevelsSearched, is_capture_folder);
}

/// Returns the CSV tables in the folder. We read these only inside a profile's folder, or if the user names
/// them.
Paths loose_tables_in(const std::string& folder) {
  Paths tables;
  for (const std::string& name : list_if_readable(folder).files) {
    std::string path = join_path(folder, name);
    if (name.ends_with(".csv") && single_file(path, true)) tables.push_back(std::move(path));
  }
  return tables;
}

std::optional<std::string> note_on_loose_tables(const std::string& path,
                                                const std::vector<RankCapture>& captures) {
  Paths tables = loose_tables_in(path);
  if (tables.empty() || enclosing_profile(tables.front())) return std::nullopt;
  for (const RankCapture& capture : captures) std::erase(tables, capture.path);
  if (tables.empty()) return std::nullopt;
  return fmt::format(
      "not read, for lying outside a folder {} or {}: {}; move them there, or name them as paths",
      kFrameworkOutput, kMsprofOutput, list_first(tables, kPathsListed));
}

std::optional<std::string> note_on_neighbours(const RankCapture& capture) {
  if (!capture.rank || !is_folder(capture.path)) return std::nullopt;
  const std::string parent = parent_of(capture.path);
  const Paths others = folders_below(parent, 1, [&](const std::string& folder) {
    return file_name_of(folder) != kClusterOutput && is_capture_folder(folder) &&
           !is_same_file(folder, capture.path);
  });
  if (others.empty()) return std::nullopt;
  return fmt::format("{} is one rank, with {} beside it; pass {} to read them all", capture.path,
                     count_of(others.size(), "other profile"), parent);
}

/// If a rank has two captures, the first folders in which their paths differ count as separate runs, unless
/// those folders are the captures themselves.
std::optional<std::string> note_on_runs(const std::string& path, const std::vector<RankCapture>& captures) {
  std::set<std::string> runs;
  for (std::size_t i = 1; i < captures.size(); ++i) {
    const RankCapture& a = captures[i - 1];
    const RankCapture& b = captures[i];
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
      path, runs.size(), list_first(Paths(runs.begin(), runs.end()), kPathsListed));
}

/// For a path without a profile, this says what the path is instead and what to pass.
std::optional<std::string> hint_for(const std::string& path) {
  if (is_store(path)) return "is a store already; `ascendtool profile-view` and `profile-query` read it";
  if (const std::optional<std::string> hint = store_path_hint(path)) return "is no profile; " + *hint;
  const bool is_file = !is_folder(path);
  if (is_file && !path.ends_with(".json.gz") &&
      std::ranges::any_of(kArchiveExtensions, [&](std::string_view end) { return path.ends_with(end); }))
    return "is an archive; unpack it, and pass the folder";
  const std::string_view name = file_name_of(path);
  if (name == kFrameworkOutput || name == kMsprofOutput || is_capture_folder(path)) return std::nullopt;
  if (const std::optional<std::string> profile = enclosing_profile(path))
    return fmt::format("is only a part of a profile; pass {}", *profile);
  const Paths tables = loose_tables_in(path);
  if (tables.empty()) return std::nullopt;
  return fmt::format("holds no profile's folder, but tables that are read if you name them: {}",
                     list_first(tables, kPathsListed));
}

}  // namespace

void fail_without_profiles(const Paths& paths, const std::vector<Warning>& warnings) {
  std::vector<FileError> causes;
  for (const std::string& path : paths) {
    const bool is_explained = std::ranges::any_of(warnings, [&](const Warning& warning) {
      return warning.path.starts_with(path) && !is_same_file(warning.path, path);
    });
    if (const std::optional<std::string> hint = is_explained ? std::nullopt : hint_for(path))
      causes.emplace_back(path, *hint);
  }
  for (const Warning& warning : warnings) {
    if (std::ranges::count(causes, warning.path, &FileError::path) == 0)
      causes.emplace_back(warning.path, warning.message);
  }
  for (const std::string& path : causes.empty() ? paths : Paths()) {
    causes.emplace_back(path,
                        "holds no profile: no *_ascend_pt, *_ascend_ms or PROF_* folder, trace, profiler "
                        "database or output of msprof-analyze");
  }
  fail_with_causes("there is nothing to import:", causes);
}

std::vector<std::string> notes_on_paths(const Paths& paths, const std::vector<RankCapture>& captures) {
  std::vector<std::string> notes;
  const auto add = [&](std::optional<std::string> note) {
    if (note) notes.push_back(std::move(*note));
  };
  for (const std::string& path : paths) add(note_on_loose_tables(path, captures));
  const auto is_loose_trace = [](const RankCapture& capture) {
    return capture.kind == CaptureKind::kKineto && !capture.rank;
  };
  if (const auto count = std::ranges::count_if(captures, is_loose_trace); count > 1)
    add(
        fmt::format("{} GPU traces name no rank, and are summed up as one run; if they are of several runs, "
                    "pass one of them",
                    count));
  if (paths.size() > 1) return notes;
  if (captures.size() > 1) add(note_on_runs(paths.front(), captures));
  if (captures.size() == 1 && paths.front().starts_with(captures.front().path))
    add(note_on_neighbours(captures.front()));
  return notes;
}

}  // namespace ascendtool::profile
