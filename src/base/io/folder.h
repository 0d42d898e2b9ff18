#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace ascendtool {

/// This holds the names in one folder, and each list is sorted. Links to folders have their own list, so that
/// a search can avoid them.
struct FolderListing {
  std::vector<std::string> files;
  std::vector<std::string> folders;
  std::vector<std::string> linked_folders;
};

/// Throws a FileError if `path` is not a readable folder.
FolderListing list_folder(const std::string& path);

bool path_exists(const std::string& path);
bool is_folder(const std::string& path);
/// Returns whether both paths lead to one file, also through links. Returns false if either is missing.
bool is_same_file(const std::string& a, const std::string& b);
/// Returns 0 if the file is missing.
std::uint64_t size_of_file(const std::string& path);
void create_folders(const std::string& path);
/// Returns $TMPDIR, or else /tmp.
std::string temporary_folder();

/// Returns only `name` if it is an absolute path.
std::string join_path(std::string_view folder, std::string_view name);
std::string absolute_path(const std::string& path);
/// Returns a path that is the same however the file or folder is reached.
std::string location_of(const std::string& path);
std::string_view file_name_of(std::string_view path);
/// Returns the folder that holds a file or folder. The result is relative if `path` is.
std::string parent_of(std::string_view path);

/// Visits folders at any depth. Each is visited once, even if several links or walks lead to it.
class FolderWalk {
 public:
  /// Returns whether to descend into the folders of the listing.
  using Visitor = std::function<bool(const std::string& path, const FolderListing& listing)>;

  /// A FileError from a folder below the top, or from its visit, is added to `unreadable`.
  explicit FolderWalk(std::vector<FileError>& unreadable) : unreadable_(unreadable) {}

  /// Visits a folder, then its sub-folders in natural order, and then its links to folders.
  /// Throws a FileError if `top` itself cannot be read.
  void walk(const std::string& top, const Visitor& visit);

 private:
  std::vector<FileError>& unreadable_;
  std::set<std::string> visited_;
};

}  // namespace ascendtool
