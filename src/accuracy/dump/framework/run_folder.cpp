#include "accuracy/dump/framework/run_folder.h"

#include <algorithm>
#include <tuple>

#include "accuracy/dump/file_names.h"
#include "accuracy/dump/plain_files.h"
#include "base/error.h"
#include "base/io/folder.h"
#include "base/stable_sort.h"
#include "base/text/text.h"

namespace ascendtool::dump {
namespace {

constexpr std::string_view kDumpFile = "dump.json";
constexpr std::size_t kFoldersShown = 5;

std::optional<std::uint64_t> number_after(std::string_view prefix, std::string_view name) {
  return name.starts_with(prefix) ? parse_digits(name.substr(prefix.size())) : std::nullopt;
}

/// Links to folders are included, because people use them to gather the ranks of several hosts.
std::vector<std::string> names_in(const std::string& folder) {
  FolderListing listing = list_folder(folder);
  listing.files.insert(listing.files.end(), listing.folders.begin(), listing.folders.end());
  listing.files.insert(listing.files.end(), listing.linked_folders.begin(), listing.linked_folders.end());
  return listing.files;
}

void refuse_debug_file(const std::string& folder) {
  if (path_exists(join_path(folder, "debug.json")))
    throw FileError(folder, "holds a debug.json of `debugger.save`, which is not supported");
}

void add_ranks(const std::string& folder, std::optional<std::uint64_t> step,
               std::vector<DumpLocation>& dumps) {
  for (const std::string& name : names_in(folder)) {
    const std::optional<std::uint64_t> rank = rank_of_folder(name);
    const std::string rank_folder = join_path(folder, name);
    if (!rank || !is_folder(rank_folder)) continue;
    if (const std::string path = join_path(rank_folder, kDumpFile); path_exists(path)) {
      dumps.push_back({step, rank, name, path});
    } else {
      refuse_debug_file(rank_folder);
    }
  }
}

/// Returns no dumps unless the folder is a run, a step or a rank.
std::vector<DumpLocation> dumps_of(const std::string& folder) {
  if (const std::string path = join_path(folder, kDumpFile); path_exists(path)) return {{.path = path}};
  std::vector<DumpLocation> dumps;
  for (const std::string& name : names_in(folder)) {
    const std::optional<std::uint64_t> step = step_of_folder(name);
    if (step && is_folder(join_path(folder, name))) add_ranks(join_path(folder, name), step, dumps);
  }
  if (dumps.empty()) add_ranks(folder, std::nullopt, dumps);
  return dumps;
}

/// The search is limited, because the folder may be a home folder or the root of a disk.
std::vector<std::string> runs_below(const std::string& top) {
  constexpr std::ptrdiff_t kMaxLevels = 4;
  constexpr std::size_t kMaxFolders = 2000;
  std::vector<std::string> runs;
  std::vector<FileError> unreadable;
  std::size_t visited = 0;
  FolderWalk(unreadable).walk(top, [&](const std::string& folder, const FolderListing&) {
    if (++visited > kMaxFolders) return false;
    const bool is_run = !dumps_of(folder).empty();
    if (is_run) runs.push_back(folder);
    return !is_run && std::ranges::count(folder, '/') - std::ranges::count(top, '/') < kMaxLevels;
  });
  return runs;
}

/// Throws if the path is a file beside a dump.json, the folder of its tensors, or one of those tensors.
void refuse_part_of_dump(const std::string& path) {
  const std::string parent = parent_of(path);
  for (const std::string& folder : {parent, parent_of(parent)}) {
    if (path_exists(join_path(folder, kDumpFile)))
      fail_file(path, "is only a part of a dump; pass {}", folder);
  }
}

void check_file(const std::string& path) {
  const std::string_view name = file_name_of(path);
  if (name == "debug.json") throw FileError(path, "a debug.json of `debugger.save` is not supported");
  const bool is_tensor = plain_kind(name) == PlainKind::kDescribed;
  if (is_tensor || name == "construct.json" || name == "stack.json") refuse_part_of_dump(path);
  if (is_tensor)
    throw FileError(path, "is a tensor, not a dump.json; `compare -m FILE -g FILE` compares two");
}

[[noreturn]] void fail_no_dump(const std::string& folder) {
  refuse_debug_file(folder);
  if (file_name_of(absolute_path(folder)) == "dump_tensor_data") refuse_part_of_dump(folder);
  if (const std::vector<std::string> runs = runs_below(folder); !runs.empty()) {
    fail_file(folder, "is too high above the dumps; pass {}{}", runs.size() > 1 ? "one of " : "",
              list_first(runs, kFoldersShown));
  }
  const std::vector<std::string> names = names_in(folder);
  const bool has_operator_dumps = std::ranges::any_of(
      names, [](const std::string& name) { return parse_device_name(name) || parse_array_name(name); });
  fail_file(folder, "holds no dump.json, rankN/dump.json or stepN/rankN/dump.json; {}{}",
            names.empty() ? "it is empty" : "it has " + list_first(names, kFoldersShown),
            has_operator_dumps ? "; for dumps of operators use `compare -m FOLDER -g FOLDER`" : "");
}

}  // namespace

std::optional<std::uint64_t> step_of_folder(std::string_view name) { return number_after("step", name); }

std::optional<std::uint64_t> rank_of_folder(std::string_view name) {
  if (name == "rank" || number_after("proc", name) || number_after("pid", name)) return 0;
  return number_after("rank", name);
}

std::vector<DumpLocation> find_framework_dumps(const std::string& path) {
  if (!path_exists(path)) throw FileError(path, "no such file or folder");
  if (!is_folder(path)) {
    check_file(path);
    return {{.path = path}};
  }
  std::vector<DumpLocation> dumps = dumps_of(path);
  if (dumps.empty()) fail_no_dump(path);

  const auto key = [](const DumpLocation& dump) { return std::tie(dump.step, dump.rank); };
  sort_stably(dumps, {}, key);
  if (const auto twice = std::ranges::adjacent_find(dumps, {}, key); twice != dumps.end()) {
    fail_file(path, "{} and {} are both rank {} of one step; pass one of them", twice[0].path, twice[1].path,
              twice->rank.value_or(0));
  }
  return dumps;
}

}  // namespace ascendtool::dump
