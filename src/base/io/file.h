#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace ascendtool {

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

/// Opens a folder, to lock it or to set its permissions. The result is empty if that fails.
Descriptor open_folder(const std::string& path);

/// This is a regular file that is open for reading from any thread. Every failure throws a FileError.
class File {
 public:
  explicit File(std::string path);
  static std::shared_ptr<const File> open(std::string path) {
    return std::make_shared<File>(std::move(path));
  }

  const std::string& path() const { return path_; }
  std::uint64_t size() const { return size_; }
  int descriptor() const { return descriptor_.get(); }

  /// Returns the first bytes, which were read on opening. They hold any header of ordinary size, and all of a
  /// small file.
  std::string_view head() const { return head_; }

  /// Fills all of `out`.
  void read(std::uint64_t offset, std::span<std::byte> out) const;
  std::string read(std::uint64_t offset, std::size_t count) const;

  /// Throws the error for a file that has become shorter since it was opened.
  [[noreturn]] void fail_shrunk() const;

 private:
  void read_from_disk(std::uint64_t offset, std::span<std::byte> out) const;

  std::string path_;
  Descriptor descriptor_;
  std::uint64_t size_ = 0;
  std::string head_;
};

/// Returns the value at `bytes`, which need not be aligned. Our hosts and our file formats are all
/// little-endian.
template <class T>
T load_unaligned(const void* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

/// Returns the number at `offset`, in the byte order of SQLite's file headers.
inline std::uint32_t big_endian_at(std::string_view bytes, std::size_t offset) {
  return __builtin_bswap32(load_unaligned<std::uint32_t>(bytes.data() + offset));
}

}  // namespace ascendtool
