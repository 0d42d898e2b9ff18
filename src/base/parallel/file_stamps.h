#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/record.h"

// A node that has its own copy of an input, or none, would silently spoil a share of the results. So an item
// travels with what the leader saw of its files.

namespace ascendtool {

/// All zero for a file that is missing.
struct FileStamp {
  std::uint64_t bytes = 0;
  std::int64_t modified_s = 0;  ///< the clients of one file system need not agree on anything finer

  bool operator==(const FileStamp&) const = default;
};

ASCENDTOOL_ALL_FIELDS(FileStamp, bytes, modified_s)

std::vector<FileStamp> stamps_of(std::span<const std::string> paths);
std::uint64_t total_bytes(std::span<const FileStamp> stamps);

/// Throws a FileError for the first file that is not as the leader saw it.
void require_stamps(std::span<const std::string> paths, std::span<const FileStamp> leaders);
[[noreturn]] void fail_not_shared(const std::string& path);

}  // namespace ascendtool
