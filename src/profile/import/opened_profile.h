#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/io/temporary_folder.h"
#include "profile/import/upgrade.h"
#include "profile/model/capture.h"

namespace ascendtool::profile {

/// Gives a store for what the user named: the store itself, or a temporary one into which the profiles are
/// imported without their memory.
class OpenedProfile {
 public:
  /// Throws an Error if the paths hold nothing usable.
  OpenedProfile(const std::vector<std::string>& paths, Source preferred, Job& job);

  const std::string& store_path() const { return temporary_ ? temporary_->path() : stored_->path(); }

  /// Returns the import's warnings, and one if the store is unfinished or has captures that are not parsed.
  std::vector<Warning> warnings() const;

 private:
  std::string path_;  // the first that the user gave
  std::optional<CurrentStore> stored_;
  std::optional<TemporaryFolder> temporary_;
};

inline constexpr std::string_view kUnfinishedStore = "is from an import that did not end; run that again";

/// Adds the warnings of one store to `warnings`, and one for captures that are not parsed yet. Those without
/// a path get `path`.
void add_warnings_of(const std::string& path, std::vector<Warning> stored, std::size_t deferred_captures,
                     std::vector<Warning>& warnings);

/// Returns whether the path is a folder, or a file that is a profile and cannot be a model.
bool looks_like_profile(const std::string& path);
/// Searches the folder, and returns whether it has any trace of a profile.
bool holds_profile(const std::string& folder);

}  // namespace ascendtool::profile
