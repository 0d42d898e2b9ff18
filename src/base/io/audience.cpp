#include "base/io/audience.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <filesystem>

#include "base/error.h"
#include "base/io/folder.h"

namespace ascendtool {
namespace {

constexpr mode_t kUsualFileMode = 0666;
constexpr mode_t kUsualFolderMode = 0777;
constexpr auto kSameOwner = static_cast<uid_t>(-1);
constexpr const char* kAccessList = "system.posix_acl_access";

/// The umask can be read only by setting it, so that is done once, and to a strict value.
mode_t process_umask() {
  static const mode_t kUmask = [] {
    const mode_t before = ::umask(S_IRWXG | S_IRWXO);
    ::umask(before);
    return before;
  }();
  return kUmask;
}

/// If a file has an access control list, the group's bits of its mode are only an upper limit. Returns
/// whether the list denies this right to the group, or to any user or group that it names.
bool access_list_denies(const std::string& path, mode_t right) {
  struct Entry {
    std::uint16_t tag, rights;
    std::uint32_t id;
  };
  struct {
    std::uint32_t version;
    std::array<Entry, 256> entries;
  } list;
  constexpr std::uint16_t kOwnerOrOthers = 0x01 | 0x20;
  const ssize_t bytes = ::getxattr(path.c_str(), kAccessList, &list, sizeof list);
  if (bytes < 0) return errno == ERANGE;
  for (const Entry& entry : std::span(list.entries).first(bytes / sizeof(Entry))) {
    if ((entry.tag & kOwnerOrOthers) == 0 && (entry.rights & right) == 0) return true;
  }
  return false;
}

/// Returns who may read this file, or enter this folder. A copy cannot be open to "all but some", so that
/// counts as nobody.
Audience own_audience(const std::string& path, const struct stat& status) {
  const bool is_entered = S_ISDIR(status.st_mode);
  const mode_t of_group = is_entered ? S_IXGRP : S_IRGRP;
  const mode_t of_others = is_entered ? S_IXOTH : S_IROTH;
  if ((status.st_mode & of_group) == 0 || access_list_denies(path, of_others)) return Audience::nobody();
  if ((status.st_mode & of_others) != 0) return {};
  return Audience::group(status.st_gid, (status.st_mode & S_IWGRP) != 0);
}

/// An access control list from the folder above would let in others, together with the group.
bool give_to_group(const Descriptor& file, gid_t group) {
  if (::fchown(file.get(), kSameOwner, group) != 0) return false;
  ::fremovexattr(file.get(), kAccessList);
  return true;
}

}  // namespace

Audience Audience::group(gid_t id, bool may_write) {
  return {static_cast<mode_t>(may_write ? S_IRWXG : S_IRGRP | S_IXGRP), id};
}

Audience& Audience::operator&=(const Audience& other) {
  if (!group_) group_ = other.group_;
  allowed_ &= other.allowed_;
  if (allowed_ == 0 || (other.group_ && group_ != other.group_)) *this = nobody();
  return *this;
}

// The copy starts as its owner's alone, because our own group may not be the one that is allowed. It stays so
// if we are no member of that group.
void Audience::admit_group(const Descriptor& created, mode_t usual_mode) const {
  struct stat status{};
  if (created && group_ && give_to_group(created, *group_) && ::fstat(created.get(), &status) == 0)
    ::fchmod(created.get(), (status.st_mode & ALLPERMS) | (usual_mode & allowed_ & ~process_umask()));
}

Descriptor Audience::create_file(const std::string& path) const {
  Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                         is_everybody() ? kUsualFileMode : kUsualFileMode & S_IRWXU));
  admit_group(file, kUsualFileMode);
  return file;
}

void Audience::create_folder(const std::string& path) const {
  if (is_folder(path)) return;
  if (!is_everybody()) {
    std::error_code reported_below;
    std::filesystem::create_directories(parent_of(path), reported_below);
    if (::mkdir(path.c_str(), S_IRWXU) == 0) admit_group(open_folder(path), kUsualFolderMode);
  }
  create_folders(path);
}

bool Audience::try_narrow(const std::string& path) const {
  if (is_everybody()) return true;
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  if (!file || ::fstat(file.get(), &status) != 0) return errno == ENOENT;
  // What was closed to the allowed group must not be opened to it, since it may hold other data too.
  const bool was_open_to_group = status.st_gid == group_ || (status.st_mode & S_IROTH) != 0;
  const bool keeps_group =
      group_ && was_open_to_group && (give_to_group(file, *group_) || status.st_gid == group_);
  const mode_t excess = status.st_mode & kAllRights & ~(keeps_group ? allowed_ : 0);
  return excess == 0 || ::fchmod(file.get(), status.st_mode & ALLPERMS & ~excess) == 0;
}

void Audience::narrow(const std::string& path) const {
  if (!try_narrow(path))
    throw FileError(path,
                    "is open to more users than the input is, and we cannot change that; choose another "
                    "place for the output");
}

AudienceFinder::AudienceFinder(const std::string& output)
    : output_(join_path(location_of(output.empty() ? "." : output), "")) {}

Audience AudienceFinder::of(const std::string& file) {
  struct stat status{};
  if (::lstat(file.c_str(), &status) != 0) return {};
  if (S_ISLNK(status.st_mode)) {
    std::error_code broken;
    return of(std::filesystem::canonical(file, broken));
  }
  return own_audience(file, status) &= of_folder(parent_of(file));
}

Audience AudienceFinder::of_all(std::span<const std::string> files) {
  Audience audience;
  for (const std::string& file : files) audience &= of(file);
  return audience;
}

Audience AudienceFinder::of_folder(const std::string& folder) {
  {
    const std::scoped_lock lock(mutex_);
    if (const auto known = folders_.find(folder); known != folders_.end()) return known->second;
  }
  const std::string real = location_of(folder);
  Audience audience;
  if (!output_.starts_with(join_path(real, ""))) {
    struct stat status{};
    ::stat(real.c_str(), &status);
    audience = own_audience(real, status) &= of_folder(parent_of(real));
  }
  const std::scoped_lock lock(mutex_);
  return folders_[folder] = audience;
}

}  // namespace ascendtool
