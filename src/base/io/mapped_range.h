#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "base/io/file.h"

namespace ascendtool {

/// Part of a file, mapped read-only.
///
/// Touching a mapped page that the file has lost raises SIGBUS. Here it reads as zeros instead, so whoever
/// reads through the map must call `check()` before trusting what was computed.
class MappedRange {
 public:
  /// Null where the system will not map the file; `File::read` still works then.
  static std::unique_ptr<MappedRange> map(std::shared_ptr<const File> file, std::uint64_t offset,
                                          std::uint64_t size);
  MappedRange(const MappedRange&) = delete;
  MappedRange& operator=(const MappedRange&) = delete;
  ~MappedRange();

  const std::byte* data() const { return start_ + lead_; }

  /// Takes the pages around these bytes out of the resident set. They stay readable.
  void release(std::uint64_t offset, std::uint64_t size) const;

  /// Throws a FileError if the file was cut short under the map.
  void check() const;

  struct Guard;

 private:
  MappedRange() = default;

  std::shared_ptr<const File> file_;
  std::byte* start_ = nullptr;
  std::size_t lead_ = 0;  // from the page boundary to the first byte asked for
  std::size_t length_ = 0;
  Guard* guard_ = nullptr;
};

}  // namespace ascendtool
