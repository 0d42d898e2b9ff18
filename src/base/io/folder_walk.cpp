#include "base/io/folder_walk.h"

#include <filesystem>

#include "base/stable_sort.h"
#include "base/text/text.h"

namespace ascendtool {

void FolderWalk::walk(const std::string& top, const Visitor& visit) {
  FolderListing listing = list_folder(top);
  std::error_code ignored;
  if (!visited_.insert(std::filesystem::canonical(top, ignored)).second || !visit(top, listing)) return;
  sort_stably(listing.folders, natural_less);
  listing.folders.insert(listing.folders.end(), listing.linked_folders.begin(), listing.linked_folders.end());
  for (const std::string& name : listing.folders) {
    try {
      walk(join_path(top, name), visit);
    } catch (const FileError& error) {
      unreadable_.push_back(error);
    }
  }
}

}  // namespace ascendtool
