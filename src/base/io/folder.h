#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ascendtool {

/// The names in one folder, each list sorted. Links to folders are apart, so that no search follows them.
struct FolderListing {
  std::vector<std::string> files;
  std::vector<std::string> folders;
  std::vector<std::string> linked_folders;
};

/// Throws a FileError if `path` is no readable folder.
FolderListing list_folder(const std::string& path);

bool path_exists(const std::string& path);
bool is_folder(const std::string& path);
/// Whatever the paths and links that lead to it. False if either is missing.
bool is_same_file(const std::string& a, const std::string& b);
/// 0 if it is missing.
std::uint64_t size_of_file(const std::string& path);
void create_folders(const std::string& path);

/// `name` alone if it is absolute.
std::string join_path(std::string_view folder, std::string_view name);
std::string absolute_path(const std::string& path);
std::string_view file_name_of(std::string_view path);
/// The folder that holds a file or folder, written as `path` is.
std::string parent_of(std::string_view path);

}  // namespace ascendtool
