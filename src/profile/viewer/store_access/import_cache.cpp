#include "profile/viewer/store_access/import_cache.h"

#include <sys/stat.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <span>
#include <thread>

#include "base/error.h"
#include "base/io/folder.h"
#include "base/text/text.h"
#include "profile/import/import.h"
#include "profile/read/fingerprint.h"
#include "profile/store/store.h"
#include "profile/store/store_folder.h"
#include "profile/viewer/store_access/moved_profiles.h"

namespace ascendtool::profile::viewer {
namespace {

/// The name does not depend on how the paths are spelled or ordered, so the markers are found again.
std::string name_in_cache(std::vector<std::string> paths) {
  constexpr std::size_t kLongestName = 100;
  for (std::string& path : paths) path = location_of(path);
  std::ranges::sort(paths);
  return fmt::format("{}-{}", printable(file_name_of(paths.front()).substr(0, kLongestName)),
                     stable_hash_of(join(paths, "\n")));
}

/// Returns nothing if the store cannot be read.
std::optional<bool> is_complete(const std::string& store) {
  try {
    return Store(store).is_complete();
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// Another viewer may have locked the store. If it only parses ranks, the store is complete and can be used.
void import_or_wait(const ImportRequest& request, Job& job) {
  constexpr auto kPause = std::chrono::milliseconds(200);
  for (bool is_first = true;; is_first = false) {
    try {
      import_profiles(request, job);
      return;
    } catch (const StoreIsBusy&) {
      if (is_complete(request.store_path) == true)
        return job.inform("another process is writing to its store, so changes to its files may not show");
      if (is_first) job.inform("waiting for another process that imports the same profile");
      std::this_thread::sleep_for(kPause);
    }
  }
}

/// A new folder is private, because the profile may come from a folder that others cannot read. If it cannot
/// be created, the import reports that.
std::string private_folder_in(const std::string& cache_folder) {
  const std::string parent = join_path(cache_folder, "ascendtool");
  std::string folder = join_path(parent, "profiles");
  std::error_code ignored;
  std::filesystem::create_directories(parent, ignored);
  ::mkdir(folder.c_str(), S_IRWXU);
  return folder;
}

/// If the disk is full, the user can still view what was imported before.
void warn_or_fail(const std::string& store, const FileError& error, Job& job) {
  // The text after the semicolon is advice for users who chose the store with -o.
  const std::string_view cause = split(error.cause(), ';').front();
  const std::optional<bool> is_whole = is_complete(store);
  if (is_whole == true)
    return job.warn(fmt::format("{}: {}; the profile is shown as it was last imported", error.path(), cause));
  if (!is_whole.has_value() && path_exists(store))
    fail_file(store, "{}; delete this store of the cache, with its markers, to import afresh", cause);
  fail_file(error.path(), "{}; XDG_CACHE_HOME chooses another cache folder", error.cause());
}

}  // namespace

std::string user_cache_folder() {
  const char* const chosen = std::getenv("XDG_CACHE_HOME");
  if (chosen != nullptr && *chosen != '\0') return chosen;
  const char* const home = std::getenv("HOME");
  if (home == nullptr || *home == '\0')
    fail("there is no cache folder to import into: set HOME or XDG_CACHE_HOME");
  return join_path(home, ".cache");
}

std::string import_into_cache(const std::vector<std::string>& paths, const std::string& cache_folder,
                              Source preferred, Job& job) {
  ImportRequest request{
      {}, join_path(private_folder_in(cache_folder), name_in_cache(paths)), preferred, kMaxRanksParsedAtOnce};
  for (const std::string& path : paths) request.paths.push_back(absolute_path(path));
  // The cache is only a copy of what the paths hold now.
  request.may_drop = true;
  MarkersToCopy copied;
  request.before_opening = [&](std::span<const ProfileInput> found) {
    copied = follow_moved_profile(request.store_path, found, preferred, job);
  };
  try {
    import_or_wait(request, job);
    copy_markers(copied, request.store_path);
  } catch (const FileError& error) {
    if (!contains(error.path(), request.store_path)) throw;
    warn_or_fail(request.store_path, error, job);
  }
  return request.store_path;
}

}  // namespace ascendtool::profile::viewer
