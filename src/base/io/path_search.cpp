#include "base/io/path_search.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "base/error.h"

namespace ascendtool {
namespace {

/// A hint is not worth a walk over someone's whole home folder.
constexpr std::size_t kMaxFoldersPerLevel = 200;

/// A breadth-first search. Either of its tests may be empty.
struct PathSearch {
  NameTest is_wanted_file;
  FolderTest is_wanted_folder;
  bool stops_at_first_level = false;

  std::vector<std::string> run(const std::string& top, int depth) const {
    std::vector<std::string> found;
    std::vector<std::string> level{top};
    for (; depth > 0 && (found.empty() || !stops_at_first_level); --depth) {
      for (const std::string& folder : std::exchange(level, {})) visit(folder, found, level);
      level.resize(std::min(level.size(), kMaxFoldersPerLevel));
    }
    return found;
  }

  void visit(const std::string& folder, std::vector<std::string>& found,
             std::vector<std::string>& next_level) const {
    const FolderListing listing = list_if_readable(folder);
    for (const std::string& name : listing.files) {
      if (is_wanted_file && !name.starts_with('.') && is_wanted_file(name))
        found.push_back(join_path(folder, name));
    }
    for (const std::vector<std::string>* names : {&listing.folders, &listing.linked_folders}) {
      for (const std::string& name : *names) {
        if (name.starts_with('.')) continue;
        const std::string path = join_path(folder, name);
        (is_wanted_folder && is_wanted_folder(path) ? found : next_level).push_back(path);
      }
    }
  }
};

}  // namespace

FolderListing list_if_readable(const std::string& path) {
  try {
    return list_folder(path);
  } catch (const FileError&) {
    return {};
  }
}

std::vector<std::string> files_below(const std::string& folder, int depth, const NameTest& is_wanted) {
  return PathSearch{.is_wanted_file = is_wanted}.run(folder, depth);
}

std::vector<std::string> folders_below(const std::string& folder, int depth, const FolderTest& is_wanted) {
  return PathSearch{.is_wanted_folder = is_wanted}.run(folder, depth);
}

std::vector<std::string> files_above(const std::string& path, int depth, const NameTest& is_wanted) {
  const auto search = [&](const char* up) {
    return files_below((std::filesystem::path(path) / up).lexically_normal(), depth, is_wanted);
  };
  const std::vector<std::string> files = search("..");
  return files.empty() ? search("../..") : files;
}

std::optional<std::string> folder_above(std::string path, int levels, const FolderTest& is_wanted) {
  for (; levels > 0; --levels) {
    path = parent_of(path);
    if (is_wanted(path)) return path;
  }
  return std::nullopt;
}

std::vector<std::string> files_near(const std::string& folder, const NameTest& is_wanted) {
  constexpr int kDepth = 4;
  const std::vector<std::string> files =
      PathSearch{.is_wanted_file = is_wanted, .stops_at_first_level = true}.run(folder, kDepth);
  return files.empty() ? files_below(parent_of(folder), 1, is_wanted) : files;
}

}  // namespace ascendtool
