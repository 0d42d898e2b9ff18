#include "profile/import/inputs.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "base/io/file.h"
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
  return stored.stamp.empty() && !stored.fingerprints.empty() ? stored.fingerprints.front() : stored.stamp;
}

bool has_same_files(const ProfileInput& stored, const ProfileInput& found) {
  const std::string identity = identity_of(stored);
  return identity == found.stamp || std::ranges::count(found.fingerprints, identity) > 0;
}

/// Returns the input's files, or none if its location no longer has them.
Paths files_in_place(const ProfileInput& input) {
  // A link that leads to the new place is often left after a move.
  if (!path_exists(parent_of(input.location)) || location_of(input.location) != input.location) return {};
  if (input.is_cluster) {
    for (const Paths& files : {cluster_files_of(parent_of(input.location)).all(), Paths{input.location}}) {
      if (stamp_of(files) == input.stamp) return files;
    }
  } else if (path_exists(input.location)) {
    for (const CaptureFiles& files : discover({input.location}).captures) {
      if (has_same_files(input, input_of_capture(files, input.location))) return files.all();
    }
  }
  return {};
}

bool have_same_bytes(const std::string& first_path, const std::string& second_path) {
  constexpr std::uint64_t kPieceBytes = 1 << 20;
  const File first(first_path);
  const File second(second_path);
  if (first.size() != second.size()) return false;
  for (std::uint64_t at = 0; at < first.size(); at += kPieceBytes) {
    const std::uint64_t count = std::min(kPieceBytes, first.size() - at);
    if (first.read(at, count) != second.read(at, count)) return false;
  }
  return true;
}

/// Holds the found inputs that no stored input has matched yet.
class UnmatchedInputs {
 public:
  explicit UnmatchedInputs(std::span<const ProfileInput> found) {
    for (const ProfileInput& input : found) {
      left_.emplace(input.location, &input);
      by_identity_.emplace(input.stamp, &input);
      for (const std::string& fingerprint : input.fingerprints) by_identity_.emplace(fingerprint, &input);
    }
  }

  /// All three functions return null if there is no such input.
  const ProfileInput* take_at(const std::string& location) {
    const auto taken = left_.extract(location);
    return taken ? taken.mapped() : nullptr;
  }

  /// Two runs can have files of the same sizes and times. So while the stored input is still in its place,
  /// only the bytes can show that another is its copy.
  const ProfileInput* take_moved(const ProfileInput& stored, Copies copies) {
    auto [candidate, end] = by_identity_.equal_range(identity_of(stored));
    if (candidate == end) return nullptr;
    const Paths original = files_in_place(stored);
    if (!original.empty() && copies == Copies::kOtherInputs) return nullptr;
    for (; candidate != end; ++candidate) {
      const ProfileInput& found = *candidate->second;
      if (left_.contains(found.location) &&
          (original.empty() || std::ranges::equal(original, files_in_place(found), have_same_bytes)))
        return take_at(found.location);
    }
    return nullptr;
  }

  /// The first release recorded only a cluster's path, which counts from an unknown working folder. The path
  /// of a capture of the same import shows the way. Without one, we try the folders above each found output.
  const ProfileInput* take_old_cluster(const std::string& path, std::span<const InputMatch> matches) {
    namespace fs = std::filesystem;
    const auto take_path = [&](const fs::path& output) {
      return take_at(input_of_cluster_output(output.lexically_normal()).location);
    };
    const auto capture = std::ranges::find_if(
        matches, [](const InputMatch& match) { return match.found != nullptr && !match.stored.is_cluster; });
    if (capture != matches.end()) {
      const fs::path way = fs::path(path).lexically_relative(capture->stored.path);
      if (const ProfileInput* const beside = take_path(absolute_path(capture->found->path) / way))
        return beside;
    }
    std::vector<fs::path> folders{"."};
    for (const auto& [location, input] : left_) {
      for (fs::path above = location; input->is_cluster && above.has_relative_path();)
        folders.push_back(above = above.parent_path());
    }
    for (const fs::path& folder : folders) {
      if (const ProfileInput* const found = take_path(folder / path)) return found;
    }
    return nullptr;
  }

 private:
  std::map<std::string, const ProfileInput*> left_;  // by location
  std::multimap<std::string, const ProfileInput*> by_identity_;
};

}  // namespace

// Stores of the first release have no stamps. They are recognised by the fingerprint that it gave the files,
// whatever `fingerprint_of` has become since.
ProfileInput input_of_capture(const CaptureFiles& files, const std::string& location) {
  const Paths paths = files.all();
  const std::vector<std::string> states = states_of(paths);
  std::string named_states;
  for (std::size_t i = 0; i < paths.size(); ++i)
    named_states += fmt::format("/{} {}", file_name_of(paths[i]), states[i]);
  const auto fingerprint = [&](std::string_view preferred) {
    return stable_hash_of(
        fmt::format("0.1.0 {} {}{}", preferred, files.named_rank.value_or(-1), named_states));
  };
  ProfileInput input{files.path, location, stamp_of_states(states), {fingerprint("")}};
  if (files.has_text() && !files.main_database.empty())
    input.fingerprints = {fingerprint(word_for(Source::kDatabase)), fingerprint(word_for(Source::kText))};
  return input;
}

// The user may name the folder in one import, and its database in the next.
ProfileInput input_of_cluster_output(const std::string& output) {
  return {.path = output,
          .location = location_of(is_folder(output) ? join_path(output, kClusterDatabase) : output),
          .stamp = stamp_of(cluster_files_of(output).all()),
          .is_cluster = true};
}

std::vector<InputMatch> match_inputs(std::vector<ProfileInput> stored, std::span<const ProfileInput> found,
                                     Copies copies) {
  UnmatchedInputs others(found);
  std::vector<InputMatch> matches;
  for (ProfileInput& input : stored) {
    InputMatch& match = matches.emplace_back(InputMatch{std::move(input)});
    match.found = others.take_at(match.stored.location);
    if (match.found != nullptr)
      match.fate = has_same_files(match.stored, *match.found) ? InputMatch::kUnchanged : InputMatch::kChanged;
  }
  for (InputMatch& match : matches) {
    if (match.found != nullptr) continue;
    const bool is_old_cluster = match.stored.location.empty();
    match.found = is_old_cluster ? others.take_old_cluster(match.stored.path, matches)
                                 : others.take_moved(match.stored, copies);
    if (match.found != nullptr) match.fate = is_old_cluster ? InputMatch::kChanged : InputMatch::kMoved;
  }
  return matches;
}

bool is_still_in_place(const ProfileInput& stored) { return !files_in_place(stored).empty(); }

}  // namespace ascendtool::profile
