#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "accuracy/dump/formats/format_table.h"

namespace ascendtool::dump {

/// Compressed bytes have to be inflated into memory. Stored bytes have no limit.
inline constexpr std::uint64_t kMaxInflatedBytes = std::uint64_t{4} << 30;

/// Says where one entry of an archive lies in its file. Any thread may use it, and every failure throws a
/// FileError.
struct PackedBytes {
  struct Deflation {
    std::uint64_t size = 0;  ///< of the compressed bytes
    std::uint32_t checksum = 0;
  };

  std::shared_ptr<const File> file;
  std::string name;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;  ///< after inflating
  std::optional<Deflation> deflation;

  /// Returns a range of the bytes, which must lie within `size`. The checksum is verified only if compressed
  /// bytes are read to their end.
  std::string read(std::uint64_t first, std::uint64_t count) const;

  /// Makes a range of the bytes the storage of a tensor. Nothing is read until the tensor is opened.
  void attach(std::uint64_t first, std::uint64_t count, NamedTensor& named) const;
};

}  // namespace ascendtool::dump
