#include "profile/viewer/store_access/moved_profiles.h"

#include <sys/file.h>

#include <algorithm>
#include <filesystem>
#include <optional>

#include "base/error.h"
#include "base/io/file.h"
#include "base/io/folder.h"
#include "base/io/path_search.h"
#include "profile/import/import.h"
#include "profile/import/inputs.h"
#include "profile/import/replacing.h"

namespace ascendtool::profile::viewer {
namespace {

/// Holds a store that has or had markers, and what has become of its inputs.
struct MarkedStore {
  std::string path;
  std::vector<InputMatch> matches;

  std::ptrdiff_t count(InputMatch::Fate fate) const {
    return std::ranges::count(matches, fate, &InputMatch::fate);
  }
  std::ptrdiff_t shared() const { return count(InputMatch::kUnchanged) + count(InputMatch::kMoved); }
  /// Counts the inputs that only the store or only the found ones have.
  std::ptrdiff_t differences(std::span<const ProfileInput> found) const {
    return count(InputMatch::kMissing) + std::ssize(found) -
           (std::ssize(matches) - count(InputMatch::kMissing));
  }
};

/// A store whose markers were all deleted counts too, so that they do not come back from another. The import
/// reports a damaged store.
std::optional<MarkedStore> match_if_marked(const std::string& path, std::span<const ProfileInput> found) {
  try {
    if (!is_store(path)) return std::nullopt;
    Store store(path);
    if (last_marker_id(store.catalogue()) == 0) return std::nullopt;
    return MarkedStore{path, match_inputs(store.inputs(), found, Copies::kOtherInputs)};
  } catch (const Error&) {
    return std::nullopt;
  }
}

bool is_partly_in_place(const MarkedStore& store) {
  return std::ranges::any_of(store.matches, [](const InputMatch& match) {
    return match.fate == InputMatch::kMissing && is_still_in_place(match.stored);
  });
}

/// Returns the store with markers whose inputs have most nearly become the found ones. A profile that is
/// still in its place gives away no markers, unless its store was set aside from this very name.
std::optional<MarkedStore> store_with_markers_of(const std::string& store,
                                                 std::span<const ProfileInput> found) {
  std::optional<MarkedStore> best;
  const std::string cache = parent_of(store);
  for (const std::string& name : list_if_readable(cache).folders) {
    const std::string path = join_path(cache, name);
    std::optional<MarkedStore> other = path == store ? std::nullopt : match_if_marked(path, found);
    if (!other || other->shared() == 0) continue;
    const bool was_set_aside = path.starts_with(store);
    if (!was_set_aside && other->count(InputMatch::kUnchanged) > 0) continue;
    if ((!best || other->differences(found) < best->differences(found)) && !is_partly_in_place(*other))
      best = std::move(other);
  }
  return best;
}

/// Reads the capture into a store of its own, to compare it with the stored one. If that fails, the import
/// will report the cause.
bool has_become_another_run(Store& store, const StoredCapture& stored, const ProfileInput& found,
                            Source preferred, Job& job) {
  const std::string trial_path = store.folder() + ".trial";
  bool is_another = false;
  try {
    Job quiet(job.workers.jobs());
    const Import now = import_profiles(
        {.paths = {found.path}, .store_path = trial_path, .preferred = preferred, .may_drop = true}, quiet);
    const std::vector<StoredCapture> files = Store(trial_path).stored_captures();
    is_another = !files.empty() &&
                 is_another_run({store.load_capture(stored), path_exists(stored.file) ? stored.file : ""},
                                {now.profile.captures.front(), files.front().file});
  } catch (const Error&) {
    is_another = false;
  }
  std::error_code ignored;
  std::filesystem::remove_all(trial_path, ignored);
  return is_another;
}

/// Files that have changed in their place may have grown, or be a new export. One parsed rank tells.
bool is_same_run_changed(const MarkedStore& own, Source preferred, Job& job) {
  Store store(own.path);
  for (const StoredCapture& stored : store.stored_captures()) {
    if (stored.file.empty()) continue;
    for (const InputMatch& match : own.matches) {
      if (match.fate == InputMatch::kChanged && match.stored.location == stored.location)
        return !has_become_another_run(store, stored, *match.found, preferred, job);
    }
  }
  return own.count(InputMatch::kChanged) > 0;
}

MarkersToCopy markers_of(const MarkedStore& source) {
  std::map<std::string, std::string> moves;
  for (const InputMatch& match : source.matches) {
    if (match.found != nullptr) moves[match.stored.location] = match.found->location;
  }
  MarkersToCopy copied{Markers(source.path).all()};
  for (const StoredCapture& stored : Store(source.path).stored_captures())
    copied.locations[stored.id] = moves[stored.location];
  return copied;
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

MarkersToCopy follow_moved_profile(const std::string& store, std::span<const ProfileInput> found,
                                   Source preferred, Job& job) {
  namespace fs = std::filesystem;
  // Two viewers that start together must not both rename stores.
  const Descriptor lock = open_folder(parent_of(store));
  ::flock(lock.get(), LOCK_EX);
  std::error_code ignored;
  if (fs::read_symlink(store, ignored).parent_path() == ".") fs::remove(store, ignored);

  const std::optional<MarkedStore> own = match_if_marked(store, found);
  if (own && own->shared() > 0) return {};
  const std::optional<MarkedStore> other = store_with_markers_of(store, found);
  if (own && (other || !is_same_run_changed(*own, preferred, job)))
    job.inform("the markers of the run that was here before stay in " + set_store_aside(store));
  if (!other) return {};
  job.inform("the profile was moved, and its markers were found");
  if (other->differences(found) > 0) return markers_of(*other);
  if (path_exists(store)) set_store_aside(store);
  rename_store(other->path, store);
  // A viewer that still runs reaches its store through this link.
  fs::create_directory_symlink(join_path(".", file_name_of(store)), other->path, ignored);
  return {};
}

// The markers keep their ids, so two viewers that start together do not copy them twice.
void copy_markers(const MarkersToCopy& copied, const std::string& store) {
  if (copied.markers.empty()) return;
  std::map<std::string, std::int64_t> entry_ids;
  for (const StoredCapture& stored : Store(store).stored_captures()) entry_ids[stored.location] = stored.id;
  std::vector<Marker> markers = copied.markers;
  for (Marker& marker : markers) {
    const auto location = copied.locations.find(marker.entry_id.value_or(-1));
    const bool has_entry = location != copied.locations.end() && entry_ids.contains(location->second);
    marker.entry_id = has_entry ? std::optional(entry_ids.at(location->second)) : std::nullopt;
    if (!has_entry) marker.process.reset();
  }
  Markers(store).save_all(markers);
}

}  // namespace ascendtool::profile::viewer
