#include "profile/read/database_logs.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <string_view>

#include "base/error.h"
#include "base/io/file.h"
#include "base/io/folder.h"

namespace ascendtool::profile {
namespace {

/// SQLite looks for the logs beside the file that a link leads to.
std::optional<std::string> log_of(const std::string& database, std::string_view suffix) {
  std::error_code error;
  const bool is_link = std::filesystem::is_symlink(database, error);
  std::string log = is_link ? std::filesystem::canonical(database, error).string() : database;
  log += suffix;
  return !error && size_of_file(log) > 0 ? std::optional(log) : std::nullopt;
}

/// A log that cannot be opened makes its database unreadable.
File open_log(const std::string& log, const std::string& database) {
  try {
    return File(log);
  } catch (const FileError& error) {
    fail_file(database, "needs {}: {}", file_name_of(log), error.cause());
  }
}

/// A `-wal` file is a header and then frames. Each frame is a header and a page, and has a checksum of all
/// that came before it.
class WalFile {
 public:
  explicit WalFile(const File& file) : file_(file), header_(file.head().substr(0, kHeaderBytes)) {}

  bool has_header() const {
    return header_.size() == kHeaderBytes && (big_endian_at(header_, 0) | 1) == (kMagic | 1) &&
           page_bytes() <= kLargestPage && page_bytes() % kSmallestPage == 0;
  }

  bool ends_with_a_commit() {
    add_to_checksum(header_.substr(0, kHeaderChecksumAt));
    if (!has_checksum(header_, kHeaderChecksumAt)) return false;
    const std::size_t frame_bytes = kFrameHeaderBytes + page_bytes();
    bool is_committed = true;
    for (std::uint64_t offset = kHeaderBytes; offset < file_.size(); offset += frame_bytes) {
      const std::string bytes =
          file_.read(offset, std::min<std::uint64_t>(frame_bytes, file_.size() - offset));
      const std::string_view frame = bytes;
      if (frame.size() < kFrameHeaderBytes) return false;
      // A file that is used again keeps its length. The frames of its earlier use have another salt.
      if (frame.substr(kFrameSaltAt, kSaltBytes) != header_.substr(kHeaderSaltAt, kSaltBytes)) break;
      if (frame.size() < frame_bytes) return false;
      add_to_checksum(frame.substr(0, kFrameSaltAt));
      add_to_checksum(frame.substr(kFrameHeaderBytes));
      if (!has_checksum(frame, kFrameChecksumAt)) return false;
      is_committed = big_endian_at(frame, kPagesAfterCommitAt) != 0;
    }
    return is_committed;
  }

 private:
  static constexpr std::uint32_t kMagic = 0x377F0682;  // The lowest bit is the byte order of the checksums.
  static constexpr std::size_t kSmallestPage = 512;
  static constexpr std::size_t kLargestPage = 65'536;
  static constexpr std::size_t kSaltBytes = 8;
  static constexpr std::size_t kPageSizeAt = 8;
  static constexpr std::size_t kHeaderSaltAt = 16;
  static constexpr std::size_t kHeaderChecksumAt = 24;
  static constexpr std::size_t kHeaderBytes = 32;
  static constexpr std::size_t kPagesAfterCommitAt = 4;
  static constexpr std::size_t kFrameSaltAt = 8;
  static constexpr std::size_t kFrameChecksumAt = 16;
  static constexpr std::size_t kFrameHeaderBytes = 24;

  std::size_t page_bytes() const { return big_endian_at(header_, kPageSizeAt); }

  void add_to_checksum(std::string_view bytes) {
    const bool is_big_endian = big_endian_at(header_, 0) != kMagic;
    const auto word_at = [&](std::size_t offset) {
      return is_big_endian ? big_endian_at(bytes, offset)
                           : load_unaligned<std::uint32_t>(bytes.data() + offset);
    };
    for (std::size_t offset = 0; offset < bytes.size(); offset += 8) {
      checksum_[0] += word_at(offset) + checksum_[1];
      checksum_[1] += word_at(offset + 4) + checksum_[0];
    }
  }

  bool has_checksum(std::string_view bytes, std::size_t offset) const {
    return checksum_ == std::array{big_endian_at(bytes, offset), big_endian_at(bytes, offset + 4)};
  }

  const File& file_;
  std::string_view header_;
  std::array<std::uint32_t, 2> checksum_{};
};

}  // namespace

std::optional<std::string> wal_of(const std::string& database) { return log_of(database, "-wal"); }
std::optional<std::string> journal_of(const std::string& database) { return log_of(database, "-journal"); }

void refuse_unfinished_change(const std::string& database) {
  const std::optional<std::string> journal = journal_of(database);
  // A journal starts with zeros before its change reaches the database, and again after the commit.
  if (!journal || open_log(*journal, database).head().starts_with('\0')) return;
  fail_file(database,
            "holds half of a change, as {} shows; wait for the program that writes it, or export the profile "
            "again",
            file_name_of(*journal));
}

std::optional<Warning> check_wal(const std::string& database) {
  const std::optional<std::string> path = wal_of(database);
  if (!path) return std::nullopt;
  const File file = open_log(*path, database);
  WalFile wal(file);
  if (!wal.has_header())
    return Warning{WarningCode::kUnterminated, database,
                   fmt::format("was read without {}, which is no log of SQLite", file_name_of(*path))};
  if (wal.ends_with_a_commit()) return std::nullopt;
  return Warning{
      WarningCode::kTruncated, database,
      fmt::format("has a change that breaks off in {}; kept the changes before it", file_name_of(*path))};
}

}  // namespace ascendtool::profile
