#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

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

/// Gives a part of a file as one view. The part is mapped if the system allows it, so bytes that are skipped
/// cost nothing.
class FileBytes {
 public:
  FileBytes(const std::shared_ptr<const File>& file, std::uint64_t offset, std::uint64_t size)
      : map_(size == 0 ? nullptr : MappedRange::map(file, offset, size)), size_(size) {
    if (!map_) copy_ = file->read(offset, size);
  }

  std::string_view view() const {
    return map_ ? std::string_view(reinterpret_cast<const char*>(map_->data()), size_) : copy_;
  }

  /// Takes these bytes out of the resident set. They stay readable.
  void release(std::uint64_t offset, std::uint64_t size) const {
    if (map_) map_->release(offset, size);
  }

  /// Call this before you trust what was read. Throws a FileError if the file was truncated in the meantime.
  void check() const {
    if (map_) map_->check();
  }

 private:
  std::unique_ptr<MappedRange> map_;
  std::size_t size_;
  std::string copy_;
};

}  // namespace ascendtool
