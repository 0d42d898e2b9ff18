#include "profile/view/cache.h"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <thread>

#include "base/error.h"
#include "base/folder.h"
#include "base/text.h"
#include "profile/import.h"
#include "profile/read/discovery.h"
#include "profile/read/fingerprint.h"
#include "profile/store/store.h"
#include "profile/store/store_folder.h"

namespace ascendtool::profile::view {
namespace {

std::string cache_folder() {
  const char* const chosen = std::getenv("XDG_CACHE_HOME");
  if (chosen != nullptr && *chosen != '\0') return chosen;
  const char* const home = std::getenv("HOME");
  if (home == nullptr || *home == '\0')
    fail("there is no cache folder to import into: set HOME or XDG_CACHE_HOME");
  return join_path(home, ".cache");
}

/// The same however the paths are spelled or ordered, so that their markers are found again.
std::string name_in_cache(std::vector<std::string> paths) {
  constexpr std::size_t kLongestName = 100;
  for (std::string& path : paths) path = location_of(path);
  std::ranges::sort(paths);
  return fmt::format("{}-{}", printable(file_name_of(paths.front()).substr(0, kLongestName)),
                     stable_hash_of(join(paths, "\n")));
}

/// Another viewer of the same profile may hold the store. If that one only parses cards, all are listed.
void import_beside_others(const ImportRequest& request, Job& job) {
  constexpr auto kPause = std::chrono::milliseconds(200);
  for (bool is_first = true;; is_first = false) {
    try {
      import_profiles(request, job);
      return;
    } catch (const StoreIsBusy&) {
      if (is_store(request.store_path) && Store(request.store_path).is_complete())
        return job.inform("another process is writing to its store, so changes to its files may not show");
      if (is_first) job.inform("waiting for another process that imports the same profile");
      std::this_thread::sleep_for(kPause);
    }
  }
}

}  // namespace

std::string store_for(const std::vector<std::string>& paths, Source preferred, Job& job) {
  if (paths.size() == 1 && is_store(paths.front())) return paths.front();
  ImportRequest request{{},
                        join_path(cache_folder(), "ascendtool/profiles/" + name_in_cache(paths)),
                        preferred,
                        kMostCardsParsedAtOnce};
  for (const std::string& path : paths) {
    if (!path_exists(path)) throw FileError(path, "no such store, folder or file");
    if (is_store(path))
      throw FileError(path, "is a store, and so is viewed alone; --baseline sets one against another");
    request.paths.push_back(absolute_path(path));
  }
  try {
    import_beside_others(request, job);
  } catch (const FileError& error) {
    if (!contains(error.path(), cache_folder())) throw;
    fail("{}; XDG_CACHE_HOME chooses another cache folder", error.what());
  }
  return request.store_path;
}

}  // namespace ascendtool::profile::view
