#include "base/io/folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <memory>

#include "base/error.h"
#include "base/stable_sort.h"
#include "base/text/text.h"

namespace ascendtool {
namespace {

struct FolderCloser {
  void operator()(DIR* folder) const { ::closedir(folder); }
};

bool has_mode(DIR* folder, const char* name, int flags, mode_t mode) {
  struct stat status{};
  return ::fstatat(::dirfd(folder), name, &status, flags) == 0 && (status.st_mode & S_IFMT) == mode;
}

// Using the entry's own type saves a stat call for each file, which matters in a folder of 20,000 dumps.
void add_entry(DIR* folder, const dirent& entry, FolderListing& listing) {
  const std::string_view name = entry.d_name;
  if (name == "." || name == "..") return;
  if (entry.d_type == DT_REG || !has_mode(folder, entry.d_name, 0, S_IFDIR)) {
    listing.files.emplace_back(name);
  } else if (has_mode(folder, entry.d_name, AT_SYMLINK_NOFOLLOW, S_IFDIR)) {
    listing.folders.emplace_back(name);
  } else {
    listing.linked_folders.emplace_back(name);
  }
}

}  // namespace

FolderListing list_folder(const std::string& path) {
  const std::unique_ptr<DIR, FolderCloser> folder(::opendir(path.c_str()));
  if (!folder) {
    const int error = errno;
    if (error == ENOENT) throw FileError(path, "no such folder");
    throw FileError(path, error == ENOTDIR ? "is a file, not a folder" : system_message(error));
  }
  FolderListing listing;
  for (;;) {
    errno = 0;
    const dirent* entry = ::readdir(folder.get());
    if (entry == nullptr) break;
    add_entry(folder.get(), *entry, listing);
  }
  if (errno != 0) throw FileError(path, system_message(errno));
  std::ranges::sort(listing.files);
  std::ranges::sort(listing.folders);
  std::ranges::sort(listing.linked_folders);
  return listing;
}

bool path_exists(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
}

bool is_folder(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_directory(path, ignored);
}

bool is_same_file(const std::string& a, const std::string& b) {
  std::error_code missing;
  return std::filesystem::equivalent(a, b, missing);
}

std::uint64_t size_of_file(const std::string& path) {
  std::error_code missing;
  const std::uintmax_t size = std::filesystem::file_size(path, missing);
  return missing ? 0 : size;
}

void create_folders(const std::string& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (error) fail_file(path, "cannot create this folder: {}", error.message());
}

std::string temporary_folder() {
  const char* const chosen = std::getenv("TMPDIR");
  return chosen == nullptr || *chosen == '\0' ? "/tmp" : chosen;
}

std::string join_path(std::string_view folder, std::string_view name) {
  if (folder.empty() || name.starts_with('/')) return std::string(name);
  std::string path(folder);
  if (!path.ends_with('/')) path += '/';
  return path.append(name);
}

std::string absolute_path(const std::string& path) {
  std::error_code error;
  const std::filesystem::path absolute = std::filesystem::absolute(path, error);
  if (error) throw FileError(path, error.message());
  // Removing ".." from the text alone would be wrong after a link.
  const bool climbs = std::find(absolute.begin(), absolute.end(), "..") != absolute.end();
  return climbs ? std::filesystem::weakly_canonical(absolute, error) : absolute.lexically_normal();
}

std::string location_of(const std::string& path) {
  std::error_code error;
  const std::string location = std::filesystem::weakly_canonical(absolute_path(path), error);
  return error ? absolute_path(path) : location;
}

std::string_view file_name_of(std::string_view path) {
  while (path.size() > 1 && path.ends_with('/')) path.remove_suffix(1);
  return path.substr(path.rfind('/') + 1);
}

std::string parent_of(std::string_view path) {
  const std::string_view name = file_name_of(path);
  if (name == "." || name == "..") return join_path(path, "..");
  const std::string_view before = path.substr(0, static_cast<std::size_t>(name.data() - path.data()));
  const std::size_t last = before.find_last_not_of('/');
  if (last == std::string_view::npos) return before.empty() ? "." : "/";
  return std::string(before.substr(0, last + 1));
}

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
