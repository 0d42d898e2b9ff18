#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "base/io/file.h"

namespace ascendtool {

/// This is a part of a file that is mapped read-only.
///
/// Reading a mapped page that the file has lost normally raises SIGBUS. Here the page reads as zeros, so a
/// caller must call `check()` before it trusts what it computed.
class MappedRange {
 public:
  /// Returns null if the system cannot map the file. `File::read` still works then.
  static std::unique_ptr<MappedRange> map(std::shared_ptr<const File> file, std::uint64_t offset,
                                          std::uint64_t size);
  MappedRange(const MappedRange&) = delete;
  MappedRange& operator=(const MappedRange&) = delete;
  ~MappedRange();

  const std::byte* data() const { return start_ + lead_; }

  /// Takes the pages around these bytes out of the resident set. They stay readable.
  void release(std::uint64_t offset, std::uint64_t size) const;

  /// Throws a FileError if the file was truncated while it was mapped.
  void check() const;

  struct Guard;

 private:
  MappedRange() = default;

  std::shared_ptr<const File> file_;
  std::byte* start_ = nullptr;
  std::size_t lead_ = 0;  // the bytes between the page boundary and the requested offset
  std::size_t length_ = 0;
  Guard* guard_ = nullptr;
};

}  // namespace ascendtool
