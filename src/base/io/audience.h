#pragma once

#include <sys/types.h>

#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>

#include "base/io/file.h"

// A copy of the user's data must be no more open than that data. This file decides who may read the data,
// and gives a copy the permissions that follow.

namespace ascendtool {

/// Says who may read some data besides its owner: everybody, one group, or nobody. It only ever takes
/// permissions away, so the umask still applies.
class Audience {
 public:
  /// The default audience is everybody.
  Audience() = default;
  static Audience nobody() { return {0, std::nullopt}; }
  static Audience group(gid_t id, bool may_write);

  bool is_everybody() const { return allowed_ == kAllRights; }
  /// Leaves only those who are in both audiences.
  Audience& operator&=(const Audience& other);

  /// Creates a file that must not exist yet, and opens it for writing. If that fails, errno says why.
  Descriptor create_file(const std::string& path) const;
  /// Does nothing if the folder exists. Missing folders above it get the usual permissions. Throws a
  /// FileError.
  void create_folder(const std::string& path) const;

  /// Closes an existing file or folder to everybody else. Returns false if it stays too open.
  bool try_narrow(const std::string& path) const;
  /// Does the same, but throws a FileError.
  void narrow(const std::string& path) const;

 private:
  /// These are the permissions of the group and of all others.
  static constexpr mode_t kAllRights = 0077;

  Audience(mode_t allowed, std::optional<gid_t> group) : allowed_(allowed), group_(group) {}
  void admit_group(const Descriptor& created, mode_t usual_mode) const;

  mode_t allowed_ = kAllRights;
  std::optional<gid_t> group_;
};

/// Finds the audience of input files, from their permissions and those of the folders above them. It is
/// thread-safe.
class AudienceFinder {
 public:
  /// A folder that also holds `output` does not count, because it keeps the same people away from the copy.
  explicit AudienceFinder(const std::string& output);

  /// A missing file has no data to protect, so its audience is everybody.
  Audience of(const std::string& file);
  Audience of_all(std::span<const std::string> files);

 private:
  Audience of_folder(const std::string& folder);

  std::string output_;  // Its links are resolved, and it ends with a slash.
  std::mutex mutex_;
  std::map<std::string, Audience> folders_;
};

}  // namespace ascendtool
