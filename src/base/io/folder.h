#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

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

/// Returns only `name` if it is an absolute path.
std::string join_path(std::string_view folder, std::string_view name);
std::string absolute_path(const std::string& path);
std::string_view file_name_of(std::string_view path);
/// Returns the folder that holds a file or folder. The result is relative if `path` is.
std::string parent_of(std::string_view path);

}  // namespace ascendtool
