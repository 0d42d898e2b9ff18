#include "profile/read/fingerprint.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include "base/io/folder.h"
#include "base/stable_hash.h"
#include "profile/read/database_logs.h"

namespace ascendtool::profile {
namespace {

/// Raise this whenever a reader gives other rows for the same files, so that the next import reads them
/// again.
constexpr int kReaderRevision = 4;

Paths files_and_logs(const CaptureFiles& files) {
  Paths paths = files.all();
  for (const Paths* databases : {&files.main_database, &files.analysis_database}) {
    for (const std::string& database : *databases) {
      for (const std::optional<std::string>& log : {wal_of(database), journal_of(database)}) {
        if (log) paths.push_back(*log);
      }
    }
  }
  return paths;
}

}  // namespace

std::string stable_hash_of(std::string_view text) { return fmt::format("{:016x}", stable_hash(text)); }

Fingerprint fingerprint_of(const CaptureFiles& files, Source preferred) {
  const bool has_choice = files.has_text() && !files.main_database.empty();
  std::string state = fmt::format("{} {} {}", kReaderRevision, has_choice ? word_for(preferred) : "",
                                  files.named_rank.value_or(-1));
  std::uint64_t bytes = 0;
  for (const std::string& path : files_and_logs(files)) {
    struct stat status{};
    ::stat(path.c_str(), &status);
    state += fmt::format("/{} {} {}.{}", file_name_of(path), status.st_size, status.st_mtim.tv_sec,
                         status.st_mtim.tv_nsec);
    bytes += status.st_size;
  }
  return {stable_hash_of(state), bytes};
}

}  // namespace ascendtool::profile
