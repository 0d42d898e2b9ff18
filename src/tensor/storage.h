#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/io/file.h"

namespace ascendtool {

/// Where a tensor's bytes are: in a file, in memory, or dealt out over the files of several shards.
/// Cheap to copy; holds no data read from a file.
class Storage {
 public:
  Storage() = default;
  /// The range must lie inside the file.
  Storage(std::shared_ptr<const File> file, std::uint64_t offset, std::uint64_t size);
  explicit Storage(std::string bytes);

  /// The concatenation along an axis with `turns` elements before it: each shard is cut into that many equal
  /// runs, and the shards give one run each in turn.
  static Storage joined(std::vector<Storage> shards, std::uint64_t turns);

  std::uint64_t size() const { return size_; }
  void read(std::uint64_t offset, std::span<std::byte> out) const;

  /// The first `size` bytes alone. Not for joined shards.
  Storage first(std::uint64_t size) const;

  /// Null unless the bytes are one range of one file.
  const std::shared_ptr<const File>& file() const { return file_; }
  std::uint64_t file_offset() const { return offset_; }
  /// Null unless the bytes are in memory already, as those of a small file are.
  const std::byte* memory() const;

 private:
  void read_joined(std::uint64_t offset, std::span<std::byte> out) const;

  std::shared_ptr<const File> file_;
  std::uint64_t offset_ = 0;
  std::uint64_t size_ = 0;
  std::shared_ptr<const std::string> memory_;
  std::shared_ptr<const std::vector<Storage>> shards_;
  std::uint64_t turns_ = 1;
};

}  // namespace ascendtool
