#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "base/io/output_file.h"

namespace ascendtool::dump {

/// Writes a ZIP64 archive of uncompressed entries in one pass. minizip's writer would have to seek back for
/// each checksum. Every failure is a FileError.
class ZipWriter {
 public:
  using Sink = std::function<void(std::string_view bytes)>;

  explicit ZipWriter(OutputFile& out) : out_(out) {}

  /// `produce` hands the entry's bytes to the sink, in pieces. They start at a multiple of 64 in the file, so
  /// that a reader can map them.
  void add(std::string_view name, const std::function<void(const Sink&)>& produce);
  void add(std::string_view name, std::string_view content);
  /// To be called once, behind the last entry.
  void finish();

 private:
  void write(std::string_view bytes);

  OutputFile& out_;
  std::uint64_t offset_ = 0;
  std::uint64_t entry_count_ = 0;
  std::string directory_;
};

}  // namespace ascendtool::dump
