#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "tensor/storage.h"

namespace ascendtool::dump {

/// A compressed entry has to be inflated into memory. Stored entries have no limit.
inline constexpr std::uint64_t kMaxInflatedBytes = std::uint64_t{256} << 20;

struct ZipEntry {
  std::string name;
  std::uint64_t size = 0;  ///< once inflated
  std::uint64_t compressed_size = 0;
  std::uint64_t method = 0;
  bool encrypted = false;
  std::uint64_t header_offset = 0;
  std::uint64_t directory_offset = 0;
  std::uint64_t number = 0;
};

/// A ZIP or ZIP64 archive, for one thread. Every failure is a FileError.
class ZipArchive {
 public:
  explicit ZipArchive(std::shared_ptr<const File> file);
  ZipArchive(const ZipArchive&) = delete;
  ZipArchive& operator=(const ZipArchive&) = delete;
  ~ZipArchive();

  const std::vector<ZipEntry>& entries() const { return entries_; }
  /// Null if there is none of that name.
  const ZipEntry* find(std::string_view name) const;

  /// The entry's bytes, which outlive the archive. Those of a stored entry stay in the file, unread, so its
  /// checksum is not verified.
  Storage contents(const ZipEntry& entry);

 private:
  struct Cursor;
  struct Closer {
    void operator()(void* handle) const;
  };

  ZipEntry current_entry();
  Storage locate_stored(const ZipEntry& entry);
  Storage inflate(const ZipEntry& entry);
  [[noreturn]] void fail_damaged(std::string_view detail) const;

  std::shared_ptr<const File> file_;
  std::unique_ptr<Cursor> cursor_;
  std::unique_ptr<void, Closer> handle_;
  std::vector<ZipEntry> entries_;
};

}  // namespace ascendtool::dump
