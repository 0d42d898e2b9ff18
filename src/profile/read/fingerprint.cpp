#include "profile/read/fingerprint.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include "base/io/folder.h"
#include "base/stable_hash.h"

namespace ascendtool::profile {

std::string stable_hash_of(std::string_view text) { return fmt::format("{:016x}", stable_hash(text)); }

// A later release may read the same files better, so the version is part of the fingerprint.
Fingerprint fingerprint_of(const CaptureFiles& files, Source preferred) {
  const bool has_choice = files.has_text() && !files.main_database.empty();
  std::string state = fmt::format("{} {} {}", ASCENDTOOL_VERSION, has_choice ? word_for(preferred) : "",
                                  files.named_rank.value_or(-1));
  std::uint64_t bytes = 0;
  for (const std::string& path : files.all()) {
    struct stat status{};
    ::stat(path.c_str(), &status);
    state += fmt::format("/{} {} {}.{}", file_name_of(path), status.st_size, status.st_mtim.tv_sec,
                         status.st_mtim.tv_nsec);
    bytes += status.st_size;
  }
  return {stable_hash_of(state), bytes};
}

}  // namespace ascendtool::profile
