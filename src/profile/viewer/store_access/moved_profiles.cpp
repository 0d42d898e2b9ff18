#include "profile/viewer/store_access/moved_profiles.h"

#include <sys/file.h>

#include <algorithm>
#include <filesystem>
#include <optional>

#include "base/error.h"
#include "base/io/file.h"
#include "base/io/folder.h"
#include "base/io/path_search.h"
#include "profile/import/inputs.h"

namespace ascendtool::profile::viewer {
namespace {

/// Returns nothing unless this is a readable store with markers. The import reports a damaged one.
std::optional<InputMatch> match_if_marked(const std::string& path, std::span<const ProfileInput> found) {
  try {
    if (!is_store(path)) return std::nullopt;
    Store store(path);
    if (store.catalogue().number("SELECT count(*) FROM marker") == 0) return std::nullopt;
    return match_inputs(store.inputs(), found);
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// Returns the store with markers whose inputs have most nearly become the found ones. A store is never taken
/// from a profile that is still in its place, unless it was set aside from this very name.
std::optional<std::string> store_with_markers_of(const std::string& store,
                                                 std::span<const ProfileInput> found) {
  std::optional<std::string> best;
  std::ptrdiff_t best_score = -1;
  const std::string cache = parent_of(store);
  for (const std::string& name : list_if_readable(cache).folders) {
    const std::string path = join_path(cache, name);
    const std::optional<InputMatch> other = path == store ? std::nullopt : match_if_marked(path, found);
    if (!other) continue;
    const InputMatch& match = *other;
    const bool was_set_aside = path.starts_with(store);
    if (!was_set_aside && match.unchanged > 0) continue;
    const auto shared = static_cast<std::ptrdiff_t>(match.moves.size() + match.unchanged);
    const std::ptrdiff_t score = shared - std::ssize(match.missing);
    if (shared == 0 || score <= best_score || std::ranges::any_of(match.missing, is_still_in_place)) continue;
    best = path;
    best_score = score;
  }
  return best;
}

void rename_store(const std::string& from, const std::string& to) {
  std::error_code error;
  std::filesystem::rename(from, to, error);
  if (error) fail_file(from, "cannot be renamed to {}: {}", to, error.message());
}

std::string set_store_aside(const std::string& store) {
  for (int number = 1;; ++number) {
    std::string aside = fmt::format("{}-{}", store, number);
    std::error_code absent;
    if (std::filesystem::exists(std::filesystem::symlink_status(aside, absent))) continue;
    rename_store(store, aside);
    return aside;
  }
}

}  // namespace

void follow_moved_profile(const std::string& store, std::span<const ProfileInput> found, Job& job) {
  namespace fs = std::filesystem;
  // Two viewers that start together must not both rename stores.
  const Descriptor lock = open_folder(parent_of(store));
  ::flock(lock.get(), LOCK_EX);
  std::error_code ignored;
  if (fs::read_symlink(store, ignored).parent_path() == ".") fs::remove(store, ignored);

  const std::optional<InputMatch> own = match_if_marked(store, found);
  if (own && own->unchanged + own->moves.size() > 0) return;
  const std::optional<std::string> other = store_with_markers_of(store, found);
  // Files that have changed in their place may be a new export of the same run, so their markers stay.
  if (own && (other || own->changed == 0)) {
    job.inform("the markers of the run that was here before stay in " + set_store_aside(store));
  } else if (other && path_exists(store)) {
    set_store_aside(store);
  }
  if (!other) return;
  rename_store(*other, store);
  // A viewer that still runs reaches its store through this link.
  fs::create_directory_symlink(join_path(".", file_name_of(store)), *other, ignored);
  job.inform("the profile was moved, and its markers were found");
}

}  // namespace ascendtool::profile::viewer
