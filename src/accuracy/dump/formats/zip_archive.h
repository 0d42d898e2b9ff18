#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "accuracy/dump/formats/packed_bytes.h"
#include "base/io/output_file.h"

namespace ascendtool::dump {

struct ZipEntry {
  std::string name;
  std::uint64_t size = 0;  ///< the size after inflating
  std::uint64_t compressed_size = 0;
  std::uint64_t method = 0;
  bool encrypted = false;
  std::uint64_t header_offset = 0;
  std::uint32_t checksum = 0;
};

/// Returns the name of the first entry, or nothing unless the file starts like a ZIP archive.
std::optional<std::string_view> first_zip_entry(const File& file);

/// Reads a ZIP or ZIP64 archive. Only one thread may use it. Every failure throws a FileError.
class ZipArchive {
 public:
  explicit ZipArchive(std::shared_ptr<const File> file);
  ZipArchive(const ZipArchive&) = delete;
  ZipArchive& operator=(const ZipArchive&) = delete;
  ~ZipArchive();

  const std::vector<ZipEntry>& entries() const { return entries_; }
  /// Returns null if no entry has that name.
  const ZipEntry* find(std::string_view name) const;

  /// Finds the entry's bytes, and checks that they lie in the file. They stay valid after the archive is
  /// closed.
  PackedBytes locate(const ZipEntry& entry) const;

 private:
  struct Cursor;
  struct Closer {
    void operator()(void* handle) const;
  };

  ZipEntry current_entry();
  [[noreturn]] void fail_damaged(std::string_view detail) const;

  std::shared_ptr<const File> file_;
  std::unique_ptr<Cursor> cursor_;
  std::unique_ptr<void, Closer> handle_;
  std::vector<ZipEntry> entries_;
  std::vector<const ZipEntry*> by_name_;
};

/// Writes a ZIP64 archive of uncompressed entries in one pass. We do not use minizip's writer, because it
/// seeks back for each checksum. Every failure throws a FileError.
class ZipWriter {
 public:
  using Sink = std::function<void(std::string_view bytes)>;

  explicit ZipWriter(OutputFile& out) : out_(out) {}

  /// `produce` passes the entry's bytes to the sink in pieces. They start at a multiple of 64 in the file, so
  /// that a reader can map them.
  void add(std::string_view name, const std::function<void(const Sink&)>& produce);
  void add(std::string_view name, std::string_view content);
  /// Call this once, after the last entry.
  void finish();

 private:
  void write(std::string_view bytes);

  OutputFile& out_;
  std::uint64_t offset_ = 0;
  std::uint64_t entry_count_ = 0;
  std::string directory_;
};

}  // namespace ascendtool::dump
