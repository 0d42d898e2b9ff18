#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "base/io/mapped_range.h"

namespace ascendtool {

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
