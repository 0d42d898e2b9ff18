#include "accuracy/dump/dump_directories.h"

#include <unistd.h>

#include <algorithm>

#include "accuracy/dump/file_names.h"
#include "base/error.h"
#include "base/io/folder.h"
#include "base/text/text.h"

namespace ascendtool::dump {
namespace {

bool holds_device_dumps(const std::string& folder, const std::vector<std::string>& file_names) {
  return std::ranges::any_of(with_real_names(folder, file_names), [](const NamedFile& file) {
    return parse_device_name(file.real_name).has_value();
  });
}

DumpDirectory directory_at(const std::string& path, std::size_t depth) {
  const std::string absolute = absolute_path(path);
  const std::vector<std::string_view> parts = split(absolute, '/');
  const auto from_last = [&](std::size_t n) {
    return std::string(n <= parts.size() ? parts[parts.size() - n] : "");
  };
  return {path, depth, from_last(4), from_last(3), from_last(2), from_last(1)};
}

std::string path_lines(const std::vector<DumpDirectory>& directories) {
  std::string lines;
  for (const DumpDirectory& directory : directories) lines += "\n  " + directory.path;
  return lines;
}

}  // namespace

bool DirectoryFilter::keeps(const DumpDirectory& directory) const {
  return (!device || parse_digits(directory.device) == device) &&
         (!step || parse_digits(directory.step) == step);
}

std::vector<DumpDirectory> find_dump_directories(const std::string& folder) {
  std::vector<DumpDirectory> directories;
  std::vector<std::pair<std::string, std::size_t>> pending{{folder, 0}};
  while (!pending.empty()) {
    const auto [path, depth] = std::move(pending.back());
    pending.pop_back();
    // An unreadable folder, such as lost+found or another user's, does not end the search.
    if (depth > 0 && ::access(path.c_str(), R_OK) != 0) continue;
    const FolderListing listing = list_folder(path);
    if (depth > 0 && holds_device_dumps(path, listing.files))
      directories.push_back(directory_at(path, depth));
    for (const std::string& name : listing.folders) pending.emplace_back(join_path(path, name), depth + 1);
  }
  std::ranges::sort(directories, natural_less, &DumpDirectory::path);
  return directories;
}

std::vector<DumpDirectory> filter_directories(const std::string& folder,
                                              const std::vector<DumpDirectory>& directories,
                                              const DirectoryFilter& filter) {
  std::vector<DumpDirectory> kept;
  std::ranges::copy_if(directories, std::back_inserter(kept),
                       [&](const DumpDirectory& directory) { return filter.keeps(directory); });
  if (kept.empty()) {
    fail_file(folder, "--device and --step leave none of its dump folders (device/model/model_id/step):{}",
              path_lines(directories));
  }
  return kept;
}

DumpDirectory choose_directory(const std::string& folder, const std::vector<DumpDirectory>& directories,
                               const DirectoryFilter& filter) {
  const std::vector<DumpDirectory> kept = filter_directories(folder, directories, filter);
  if (kept.size() > 1) {
    fail_file(folder, "holds {} dump folders; choose one with --device and --step, or pass its path:{}",
              kept.size(), path_lines(kept));
  }
  return kept.front();
}

}  // namespace ascendtool::dump
