#include "profile/model/paths.h"

#include <filesystem>

#include "base/error.h"
#include "base/io/folder.h"

namespace ascendtool::profile {

std::string location_of(const std::string& path) {
  std::error_code error;
  const std::string location = std::filesystem::weakly_canonical(absolute_path(path), error);
  return error ? absolute_path(path) : location;
}

std::vector<std::string> folders_in(const std::string& path) {
  FolderListing listing;
  try {
    listing = list_folder(path);
  } catch (const FileError&) {
    return {};
  }
  listing.folders.insert(listing.folders.end(), listing.linked_folders.begin(), listing.linked_folders.end());
  for (std::string& folder : listing.folders) folder = join_path(path, folder);
  return std::move(listing.folders);
}

}  // namespace ascendtool::profile
