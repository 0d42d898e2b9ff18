#include "base/io/output_file.h"

#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <random>

#include "base/error.h"
#include "base/io/folder.h"

namespace ascendtool {
namespace {

// This is global because a signal handler reads it. If it is full, further files are not removed on Ctrl-C.
std::array<std::atomic<const char*>, 1 << 16> unpublished;
std::atomic<unsigned> next_serial;

void replace_unpublished(const char* old_path, const char* new_path) {
  for (auto& slot : unpublished) {
    const char* expected = old_path;
    if (slot == old_path && slot.compare_exchange_strong(expected, new_path)) return;
  }
}

/// Returns a random number for this process. The process id is not enough, because a process on another node
/// may have the same id and write to the same folder.
std::uint64_t process_token() {
  static const std::uint64_t kToken = [] {
    std::random_device source;
    return std::uniform_int_distribution<std::uint64_t>()(source);
  }();
  return kToken;
}

std::string timestamp_text(std::time_t time) {
  std::tm local{};
  ::localtime_r(&time, &local);
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%Y%m%d%H%M%S", &local)};
}

/// If root renamed a file onto /dev/null or /dev/stdout, that would replace them for the whole system.
/// /dev/stdout is a link into /proc, and leads to a regular file when the output is redirected.
bool may_replace(const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code absent;
  const fs::file_status status = fs::status(path, absent);
  if (fs::exists(status) && !fs::is_regular_file(status)) return false;
  return !fs::read_symlink(path, absent).string().starts_with("/proc/");
}

}  // namespace

OutputFile::OutputFile(std::string folder, const Audience& audience)
    : folder_(folder.empty() ? "." : std::move(folder)) {
  audience.create_folder(folder_);
  while (!descriptor_) {
    temporary_ = join_path(folder_, fmt::format(".ascendtool-{:x}-{}.tmp", process_token(), next_serial++));
    descriptor_ = audience.create_file(temporary_);
    if (!descriptor_ && errno != EEXIST) fail_writing(errno);
  }
  replace_unpublished(nullptr, temporary_.c_str());
}

OutputFile::~OutputFile() {
  ::unlink(temporary_.c_str());
  replace_unpublished(temporary_.c_str(), nullptr);
}

void OutputFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_.get(), bytes.data(), bytes.size());
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) fail_writing(errno);
    bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

std::string OutputFile::publish(std::string_view name) {
  close();
  std::string path = join_path(folder_, name);
  if (!may_replace(path))
    throw FileError(path, "is a folder, a device or a pipe; name a file for the result");
  if (std::rename(temporary_.c_str(), path.c_str()) != 0) {
    fail_file(path, "cannot write this file: {}", system_message(errno));
  }
  return path;
}

std::string OutputFile::publish_timestamped(std::string_view prefix, std::string_view suffix,
                                            std::time_t time) {
  close();
  for (;; ++time) {
    std::string path = join_path(folder_, fmt::format("{}{}{}", prefix, timestamp_text(time), suffix));
    if (rename_exclusively(path)) return path;
  }
}

// Network file systems may report a full disk only here.
void OutputFile::close() {
  if (::close(descriptor_.release()) != 0) fail_writing(errno);
}

bool OutputFile::rename_exclusively(const std::string& path) const {
  if (::link(temporary_.c_str(), path.c_str()) == 0) return true;
  if (errno == EEXIST) return false;
  // FAT and many object-store mounts have no hard links. There, an empty file claims the name first.
  const Descriptor claim = Audience().create_file(path);
  if (!claim && errno == EEXIST) return false;
  if (!claim || std::rename(temporary_.c_str(), path.c_str()) != 0) fail_writing(errno);
  return true;
}

void OutputFile::fail_writing(int error) const {
  fail_file(folder_, "cannot write a result here: {}", system_message(error));
}

std::string write_file(const std::string& path, std::string_view content, const Audience& audience) {
  const std::size_t name_start = path.rfind('/') + 1;
  OutputFile file(path.substr(0, name_start), audience);
  file.write(content);
  file.publish(path.substr(name_start));
  return path;
}

void remove_unpublished_files() {
  for (const auto& slot : unpublished) {
    if (const char* path = slot.load()) ::unlink(path);
  }
}

}  // namespace ascendtool
