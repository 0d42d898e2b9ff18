#include "base/io/temporary_folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <string_view>

#include "base/error.h"
#include "base/io/folder.h"

namespace ascendtool {
namespace {

// This is global because a signal handler reads it. A command needs at most two folders.
std::array<std::atomic<const char*>, 16> live_folders;

void replace_live_folder(const char* old_path, const char* new_path) {
  for (auto& slot : live_folders) {
    if (const char* expected = old_path; slot.compare_exchange_strong(expected, new_path)) return;
  }
}

void remove_tree(int parent, const char* name);

/// std::filesystem and readdir allocate memory, which a signal handler must not do.
void remove_entries(int folder) {
  alignas(dirent64) std::array<char, 4096> buffer{};
  for (ssize_t size = 0; (size = ::getdents64(folder, buffer.data(), buffer.size())) > 0;) {
    for (ssize_t at = 0; at < size;) {
      const auto* const entry = reinterpret_cast<const dirent64*>(&buffer[at]);
      if (const std::string_view name = entry->d_name; name != "." && name != "..")
        remove_tree(folder, entry->d_name);
      at += entry->d_reclen;
    }
  }
}

void remove_tree(int parent, const char* name) {
  // During a signal, other threads may still add files.
  constexpr int kAttempts = 8;
  if (::unlinkat(parent, name, 0) == 0) return;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    const int folder = ::openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0) return;
    remove_entries(folder);
    ::close(folder);
    if (::unlinkat(parent, name, AT_REMOVEDIR) == 0) return;
  }
}

}  // namespace

TemporaryFolder::TemporaryFolder() : path_(join_path(temporary_folder(), "ascendtool-XXXXXX")) {
  if (::mkdtemp(path_.data()) == nullptr)
    fail_file(temporary_folder(), "cannot take a temporary folder: {}; set TMPDIR to another place",
              system_message(errno));
  replace_live_folder(nullptr, path_.c_str());
}

TemporaryFolder::~TemporaryFolder() {
  remove_tree(AT_FDCWD, path_.c_str());
  replace_live_folder(path_.c_str(), nullptr);
}

void remove_temporary_folders() {
  for (const auto& slot : live_folders) {
    if (const char* const path = slot) remove_tree(AT_FDCWD, path);
  }
}

}  // namespace ascendtool
