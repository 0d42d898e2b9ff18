#include "accuracy/dump/path_hints.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/io/folder.h"
#include "base/text/text.h"

namespace ascendtool::dump {
namespace {

constexpr std::size_t kNamesShown = 5;
constexpr std::size_t kChoicesShown = 3;

// A hint is not worth a walk over someone's whole home folder.
constexpr std::size_t kLevelsSearched = 4;
constexpr std::size_t kFoldersSearchedPerLevel = 200;

struct Level {
  std::vector<std::string> wanted_files;
  std::vector<std::string> folders;
};

FolderListing list_if_readable(const std::string& folder) {
  try {
    return list_folder(folder);
  } catch (const FileError&) {
    return {};
  }
}

Level look_into(const std::vector<std::string>& folders, const NameTest& is_wanted) {
  Level level;
  for (const std::string& folder : folders) {
    const FolderListing listing = list_if_readable(folder);
    for (const std::string& name : listing.files) {
      if (!name.starts_with('.') && is_wanted(name)) level.wanted_files.push_back(join_path(folder, name));
    }
    for (const std::vector<std::string>* names : {&listing.folders, &listing.linked_folders}) {
      for (const std::string& name : *names) {
        if (!name.starts_with('.')) level.folders.push_back(join_path(folder, name));
      }
    }
  }
  level.folders.resize(std::min(level.folders.size(), kFoldersSearchedPerLevel));
  return level;
}

}  // namespace

std::vector<std::string> files_near(const std::string& folder, const NameTest& is_wanted) {
  Level level{.folders = {folder}};
  for (std::size_t depth = 0; depth < kLevelsSearched; ++depth) {
    level = look_into(level.folders, is_wanted);
    if (!level.wanted_files.empty()) return std::move(level.wanted_files);
  }
  return look_into({parent_of(folder)}, is_wanted).wanted_files;
}

std::string describe_contents(const std::string& folder) {
  const FolderListing listing = list_folder(folder);
  std::vector<std::string> names;
  names.reserve(listing.folders.size() + listing.files.size());
  for (const std::string& name : listing.folders) names.push_back(name + "/");
  for (const std::string& name : listing.linked_folders)
    names.push_back(name + " (a link, which is not searched)");
  names.insert(names.end(), listing.files.begin(), listing.files.end());
  if (names.empty()) return "; it is empty";
  const bool is_framework_dump = std::ranges::any_of(names, [](const std::string& name) {
    return name == "dump.json" || name == "step0/" || name == "rank0/";
  });
  return fmt::format(
      "; it has {}{}", list_first(names, kNamesShown),
      is_framework_dump ? ". The dumps of PyTorch and MindSpore are compared with -tp and -gp" : "");
}

std::string choices_for(std::string_view option, std::span<const std::string> paths) {
  std::vector<std::string> choices;
  for (const std::string& path : paths) {
    std::string choice = fmt::format("{} {}", option, path);
    if (std::ranges::count(choices, choice) > 0) continue;
    if (choices.size() == kChoicesShown) return join(choices, " or ") + " or another";
    choices.push_back(std::move(choice));
  }
  return join(choices, " or ");
}

std::string suggest_folder(std::string_view option, const std::string& folder, const NameTest& is_wanted) {
  std::vector<std::string> folders = files_near(folder, is_wanted);
  if (folders.empty()) return describe_contents(folder);
  for (std::string& path : folders) path = parent_of(path);
  return fmt::format("{}; did you mean {}?", describe_contents(folder), choices_for(option, folders));
}

std::string suggest_file(std::string_view option, const std::string& folder, const NameTest& is_wanted) {
  const std::vector<std::string> files = files_near(folder, is_wanted);
  if (files.empty()) return describe_contents(folder);
  return fmt::format("; did you mean {}?", choices_for(option, files));
}

void refuse_folder(std::string_view option, const std::string& path, const NameTest& is_wanted) {
  if (is_folder(path))
    fail_file(path, "is a folder, and {} takes a file{}", option, suggest_file(option, path, is_wanted));
}

}  // namespace ascendtool::dump
