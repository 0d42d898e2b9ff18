#include "fusion/input_paths.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/io/folder.h"
#include "base/io/path_search.h"
#include "base/text/text.h"

namespace ascendtool::fusion {
namespace {

using Paths = std::vector<std::string>;

constexpr std::size_t kPathsListed = 3;
constexpr int kSearchDepth = 4;

bool is_model(std::string_view name) {
  const bool is_dump = (name.starts_with("ge_proto") && name.ends_with(".txt")) ||
                       (name.starts_with("ge_onnx") && name.ends_with(".pbtxt"));
  return is_dump || name.ends_with(".om") || name.ends_with(".onnx");
}

bool is_compiled_model(std::string_view name) {
  return name.ends_with(".om") || name.ends_with("_Build.txt");
}
bool is_json(std::string_view name) { return name.ends_with(".json"); }
bool is_yaml(std::string_view name) { return name.ends_with(".yaml") || name.ends_with(".yml"); }
bool is_op_summary(std::string_view name) { return name.starts_with("op_summary") && name.ends_with(".csv"); }

bool is_kernel_details(std::string_view name) {
  return name.starts_with("kernel_details") && name.ends_with(".csv");
}

bool is_kernel_table(std::string_view name) { return is_op_summary(name) || is_kernel_details(name); }

Paths filter_by_name(Paths paths, bool (*is_wanted)(std::string_view name)) {
  std::erase_if(paths, [&](const std::string& path) { return !is_wanted(file_name_of(path)); });
  return paths;
}

std::string suggest(const Paths& paths) {
  if (paths.empty()) return "";
  return fmt::format("; pass {}{}", paths.size() > 1 ? "one of " : "", list_first(paths, kPathsListed));
}

std::string contents_text(const std::string& folder) {
  FolderListing listing = list_folder(folder);
  Paths names = std::move(listing.files);
  for (const Paths* folders : {&listing.folders, &listing.linked_folders}) {
    for (const std::string& name : *folders) names.push_back(name + "/");
  }
  return names.empty() ? "it is empty" : "it has " + list_first(names, kPathsListed);
}

/// The files of one run are all in one folder, so several folders mean several runs or ranks.
void note_several_runs(const Paths& tables, Job& job) {
  std::set<std::string> folders;
  for (const std::string& table : tables)
    folders.insert(parent_of(std::filesystem::path(table).lexically_normal().string()));
  if (folders.size() < 2) return;
  job.inform(fmt::format("times are means over {} folders: {}; pass one to --profile to use it alone",
                         folders.size(), list_first(Paths(folders.begin(), folders.end()), kPathsListed)));
}

}  // namespace

void refuse_folder_of_models(const std::string& path) {
  if (!is_folder(path)) return;
  Paths models = files_below(path, kSearchDepth, is_model);
  std::ranges::stable_partition(models, is_compiled_model);
  if (!models.empty())
    fail_file(path, "is a folder with {}{}", count_of(models.size(), "model"), suggest(models));
}

void refuse_folder_as_model(const std::string& path) {
  if (!is_folder(path)) return;
  refuse_folder_of_models(path);
  std::string hint = suggest(files_above(path, 1, is_model));
  // A .json file does not count as a model, because too many other files have that extension.
  if (const Paths json = files_below(path, kSearchDepth, is_json); hint.empty() && !json.empty())
    hint = fmt::format("; if {} is ATC's JSON, pass that", json.front());
  fail_file(path, "is a folder without an .om, ONNX or GE dump ({}){}", contents_text(path),
            hint.empty() ? "; pass the model's file" : hint);
}

void refuse_folder_as_patterns(const std::string& path) {
  if (!is_folder(path)) return;
  Paths files = files_below(path, kSearchDepth, is_yaml);
  if (files.empty()) files = files_above(path, 1, is_yaml);
  fail_file(path, "is a folder, and --patterns takes a YAML file{}",
            files.empty() ? fmt::format(" ({})", contents_text(path)) : suggest(files));
}

Paths find_kernel_tables(const std::string& path, std::vector<FileError>& unreadable, Job& job) {
  if (!is_folder(path)) return {path};
  Paths files;
  FolderWalk(unreadable).walk(path, [&](const std::string& folder, const FolderListing& listing) {
    for (const std::string& name : filter_by_name(listing.files, is_kernel_table))
      files.push_back(join_path(folder, name));
    return true;
  });
  if (files.empty()) {
    const std::string hint = suggest_kernel_table(path);
    fail_file(path, "holds no op_summary*.csv or kernel_details*.csv ({}){}", contents_text(path),
              hint.empty() ? "; `msprof --export=on --output=FOLDER` writes the first" : hint);
  }
  if (Paths summaries = filter_by_name(files, is_op_summary); !summaries.empty())
    files = std::move(summaries);
  note_several_runs(files, job);
  return files;
}

std::string suggest_kernel_table(const std::string& path) {
  Paths tables = files_above(path, 2, is_kernel_table);
  std::erase_if(tables, [&](const std::string& table) { return is_same_file(table, path); });
  return suggest(tables);
}

}  // namespace ascendtool::fusion
