#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "base/io/file.h"

namespace ascendtool::profile {

/// A spill file has no name, so its space is freed however the process ends. Every failure is a FileError.
class SpillFile {
 public:
  explicit SpillFile(std::string folder);

  std::uint64_t size() const { return size_; }
  void append(std::span<const std::byte> bytes);
  void read(std::uint64_t offset, std::span<std::byte> out) const;

 private:
  [[noreturn]] void fail_with(int error) const;

  std::string folder_;
  Descriptor descriptor_;
  std::uint64_t size_ = 0;
};

}  // namespace ascendtool::profile
