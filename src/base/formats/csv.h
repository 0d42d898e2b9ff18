#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ascendtool {

struct CsvRecord {
  std::size_t line = 0;  ///< where it starts, from 1
  std::vector<std::string> cells;
};

struct CsvTable {
  char separator = ',';
  std::vector<CsvRecord> records;
};

/// All that a CsvReader gives. Throws a FileError, also for a quote that is never closed.
CsvTable read_csv(const std::string& path);

/// Builds CSV text, quoting only where needed.
class CsvWriter {
 public:
  explicit CsvWriter(std::string_view line_end = "\r\n") : line_end_(line_end) {}

  /// A cell that we computed.
  void cell(std::string_view value);
  /// A cell copied from input: one that a spreadsheet would run as a formula gets a leading apostrophe.
  void text_cell(std::string_view text);
  void end_row();

  const std::string& text() const { return text_; }

 private:
  std::string_view line_end_;
  std::string text_;
  bool row_started_ = false;
};

/// Undoes the apostrophe of `CsvWriter::text_cell`.
std::string_view unguard_text_cell(std::string_view cell);

}  // namespace ascendtool
