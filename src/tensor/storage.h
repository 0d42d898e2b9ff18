#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/io/file.h"

namespace ascendtool {

/// Says where a tensor's bytes are: in a file, in memory, or spread over the files of several shards. It is
/// cheap to copy, because it holds no data that was read from a file.
class Storage {
 public:
  Storage() = default;
  /// The range must lie inside the file.
  Storage(std::shared_ptr<const File> file, std::uint64_t offset, std::uint64_t size);
  explicit Storage(std::string bytes);

  /// Concatenates shards along an axis. `rounds` is the product of the extents before that axis. Each shard
  /// is split into that many equal runs, and each round takes one run from every shard.
  static Storage joined(std::vector<Storage> shards, std::uint64_t rounds);

  std::uint64_t size() const { return size_; }
  void read(std::uint64_t offset, std::span<std::byte> out) const;

  /// Returns only the first `size` bytes. The storage must not be made of joined shards.
  Storage first(std::uint64_t size) const;

  /// Returns null unless the bytes are one range of one file.
  const std::shared_ptr<const File>& file() const { return file_; }
  std::uint64_t file_offset() const { return offset_; }
  /// Returns null unless the bytes are already in memory, as those of a small file are.
  const std::byte* memory() const;

 private:
  void read_joined(std::uint64_t offset, std::span<std::byte> out) const;

  std::shared_ptr<const File> file_;
  std::uint64_t offset_ = 0;
  std::uint64_t size_ = 0;
  std::shared_ptr<const std::string> memory_;
  std::shared_ptr<const std::vector<Storage>> shards_;
  std::uint64_t rounds_ = 1;
};

}  // namespace ascendtool
