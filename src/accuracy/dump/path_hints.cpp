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

}  // namespace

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
