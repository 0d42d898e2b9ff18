#include "profile/import/inputs.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>

#include "base/io/folder.h"
#include "base/text/text.h"
#include "profile/read/discovery.h"
#include "profile/read/fingerprint.h"

namespace ascendtool::profile {
namespace {

/// Returns the size and the time of each file.
std::vector<std::string> states_of(const Paths& files) {
  std::vector<std::string> states;
  for (const std::string& path : files) {
    struct stat status{};
    ::stat(path.c_str(), &status);
    states.push_back(fmt::format("{} {}.{}", status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec));
  }
  return states;
}

/// A stamp stays the same when the files are moved or renamed, and in every release.
std::string stamp_of_states(std::vector<std::string> states) {
  std::ranges::sort(states);
  return stable_hash_of(join(states, "/"));
}

std::string stamp_of(const Paths& files) { return stamp_of_states(states_of(files)); }

std::string identity_of(const ProfileInput& stored) {
  return stored.stamp.empty() ? stored.fingerprint : stored.stamp;
}

bool has_same_files(const ProfileInput& stored, const ProfileInput& found) {
  const std::string identity = identity_of(stored);
  return !identity.empty() && (identity == found.stamp || identity == found.fingerprint);
}

/// Holds the found inputs at locations that the store does not know, by their stamps and fingerprints.
class NewInputs {
 public:
  explicit NewInputs(std::map<std::string, const ProfileInput*> by_location) : left_(std::move(by_location)) {
    for (const auto& [location, input] : left_) {
      by_identity_.emplace(input->stamp, input);
      if (!input->fingerprint.empty()) by_identity_.emplace(input->fingerprint, input);
    }
  }

  /// Returns where the stored input has gone, or null. Two runs can have files of the same sizes and times,
  /// so an input that is still in its place has not moved.
  const ProfileInput* take_moved(const ProfileInput& stored) {
    auto [candidate, end] = by_identity_.equal_range(identity_of(stored));
    if (candidate == end || is_still_in_place(stored)) return nullptr;
    for (; candidate != end; ++candidate) {
      if (left_.erase(candidate->second->location) > 0) return candidate->second;
    }
    return nullptr;
  }

 private:
  std::map<std::string, const ProfileInput*> left_;
  std::multimap<std::string, const ProfileInput*> by_identity_;
};

}  // namespace

// Stores of the first release have no stamps. They are recognised by the fingerprint that it gave the files,
// whatever `fingerprint_of` has become since.
ProfileInput input_of_capture(const CaptureFiles& files, const std::string& location, Source preferred) {
  const Paths paths = files.all();
  const std::vector<std::string> states = states_of(paths);
  const bool has_choice = files.has_text() && !files.main_database.empty();
  std::string first_form =
      fmt::format("0.1.0 {} {}", has_choice ? word_for(preferred) : "", files.named_rank.value_or(-1));
  for (std::size_t i = 0; i < paths.size(); ++i)
    first_form += fmt::format("/{} {}", file_name_of(paths[i]), states[i]);
  return {files.path, location, stamp_of_states(states), stable_hash_of(first_form)};
}

Paths files_of_cluster_output(const std::string& output) {
  if (!is_folder(output)) return {output};
  Paths files;
  for (const std::string_view name :
       {kClusterDatabase, kClusterSteps, kClusterCalls, kClusterMatrix, kClusterGroups}) {
    if (std::string path = join_path(output, name); path_exists(path)) files.push_back(std::move(path));
  }
  return files;
}

// The user may name the folder in one import, and its database in the next.
ProfileInput input_of_cluster_output(const std::string& output) {
  return {.path = output,
          .location = location_of(is_folder(output) ? join_path(output, kClusterDatabase) : output),
          .stamp = stamp_of(files_of_cluster_output(output)),
          .is_cluster = true};
}

InputMatch match_inputs(std::span<const ProfileInput> stored, std::span<const ProfileInput> found) {
  std::map<std::string, const ProfileInput*> by_location;
  for (const ProfileInput& input : found) by_location[input.location] = &input;
  InputMatch match;
  std::vector<const ProfileInput*> absent;
  for (const ProfileInput& input : stored) {
    const auto same_place = by_location.extract(
        input.location.empty() ? input_of_cluster_output(input.path).location : input.location);
    if (same_place.empty()) {
      absent.push_back(&input);
    } else {
      ++(has_same_files(input, *same_place.mapped()) ? match.unchanged : match.changed);
    }
  }
  if (absent.empty()) return match;
  NewInputs others(std::move(by_location));
  for (const ProfileInput* const input : absent) {
    if (const ProfileInput* const moved = others.take_moved(*input)) {
      match.moves[input->location] = moved->location;
    } else {
      match.missing.push_back(*input);
    }
  }
  return match;
}

bool is_still_in_place(const ProfileInput& stored) {
  if (stored.is_cluster) {
    return stored.stamp == stamp_of(files_of_cluster_output(parent_of(stored.location))) ||
           stored.stamp == stamp_of({stored.location});
  }
  if (!path_exists(stored.location)) return false;
  const std::vector<CaptureFiles> captures = discover({stored.location}).captures;
  return stored.stamp.empty() || std::ranges::any_of(captures, [&](const auto& files) {
           return stamp_of(files.all()) == stored.stamp;
         });
}

}  // namespace ascendtool::profile
