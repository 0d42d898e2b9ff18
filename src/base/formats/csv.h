#pragma once

#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// This is the syntax of CSV. To read a file that has a header, use base/formats/csv_table.h.

namespace ascendtool {

/// Splits CSV text into records. It accepts any line ends, and commas, semicolons, tabs or bars as the
/// separator. It trims the cells, and skips records that have no text. The text must outlive the reader.
class CsvReader {
 public:
  /// Takes the separator from Excel's `sep=` line, or else from the first records.
  explicit CsvReader(std::string_view text);
  CsvReader(const CsvReader&) = delete;
  CsvReader& operator=(const CsvReader&) = delete;

  char separator() const { return separator_; }

  /// Moves to the next record, and returns false if there is none.
  bool next();
  /// The cells stay valid until the next call of `next`.
  std::span<const std::string_view> cells() const { return cells_; }
  /// Returns the line on which the record starts. The first line is 1.
  std::size_t line() const { return record_line_; }
  /// If this is true, the record's last cell holds all the rest of the text.
  bool has_unclosed_quote() const { return has_unclosed_quote_; }
  bool is_at_last_record() const;

 private:
  CsvReader(std::string_view text, char separator) : rest_(text), separator_(separator) {}

  static char guess_separator(std::string_view text);
  bool take(char c);
  std::string_view take_cell();
  std::string_view take_unquoted();
  std::string_view take_quoted();

  std::string_view rest_;
  char separator_ = ',';
  std::size_t line_ = 1;
  std::size_t record_line_ = 0;
  std::vector<std::string_view> cells_;
  // These hold the quoted cells of the current record, and are reused for the next one.
  std::deque<std::string> buffers_;
  std::size_t buffers_used_ = 0;
  bool has_unclosed_quote_ = false;
};

struct CsvRecord {
  std::size_t line = 0;
  std::vector<std::string> cells;
};

struct CsvFile {
  char separator = ',';
  std::vector<CsvRecord> records;
};

/// Reads all records of a small file that needs no header. The caller checks the records that it uses with
/// `require_utf8`. Throws a FileError, also for a quote that is never closed.
CsvFile read_csv(const std::string& path);

/// Throws a FileError if a cell of the record is not UTF-8.
void require_utf8(const CsvRecord& record, const std::string& path);

/// Builds CSV text, quoting only where needed.
class CsvWriter {
 public:
  explicit CsvWriter(std::string_view line_end = "\r\n") : line_end_(line_end) {}

  /// Adds a cell that we computed.
  void cell(std::string_view value);
  /// Adds a cell that was copied from input. If a spreadsheet would run it as a formula, it gets a leading
  /// apostrophe.
  void text_cell(std::string_view text);
  void end_row();

  const std::string& text() const { return text_; }

 private:
  std::string_view line_end_;
  std::string text_;
  bool row_started_ = false;
};

/// Removes the apostrophe that `CsvWriter::text_cell` added.
std::string_view unguard_text_cell(std::string_view cell);

}  // namespace ascendtool
