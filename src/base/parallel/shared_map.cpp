#include "base/parallel/shared_map.h"

#include <sys/stat.h>

namespace ascendtool {

std::vector<FileStamp> stamps_of(std::span<const std::string> paths) {
  std::vector<FileStamp> stamps;
  for (const std::string& path : paths) {
    struct stat status{};
    ::stat(path.c_str(), &status);
    stamps.push_back({static_cast<std::uint64_t>(status.st_size), status.st_mtim.tv_sec});
  }
  return stamps;
}

std::uint64_t total_bytes(std::span<const FileStamp> stamps) {
  std::uint64_t sum = 0;
  for (const FileStamp& stamp : stamps) sum += stamp.bytes;
  return sum;
}

void require_stamps(std::span<const std::string> paths, std::span<const FileStamp> expected) {
  const std::vector<FileStamp> own = stamps_of(paths);
  for (std::size_t i = 0; i < own.size(); ++i) {
    if (i >= expected.size() || own[i] != expected[i]) fail_not_shared(paths[i]);
  }
}

void fail_not_shared(const std::string& path) {
  throw FileError(path, "is not as rank 0 sees it; the inputs must be complete, and on a shared file system");
}

}  // namespace ascendtool
