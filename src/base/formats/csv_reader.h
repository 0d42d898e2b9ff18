#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ascendtool {

/// Reads a CSV as programs and spreadsheets save it: any encoding of `read_text_file`, any line ends, and
/// commas, semicolons, tabs or bars between cells. Cells are trimmed, and records without text are dropped.
class CsvReader {
 public:
  /// Throws a FileError.
  explicit CsvReader(const std::string& path);
  CsvReader(const CsvReader&) = delete;
  CsvReader& operator=(const CsvReader&) = delete;

  char separator() const { return separator_; }

  /// Moves to the next record; false if there is none.
  bool next();
  /// The texts stay valid as long as the reader.
  std::span<const std::string_view> cells() const { return cells_; }
  /// Where the record starts, from 1.
  std::size_t line() const { return record_line_; }
  /// Then the record's last cell is all the rest of the file.
  bool has_unclosed_quote() const { return has_unclosed_quote_; }
  bool is_at_last_record() const;

 private:
  CsvReader(std::string text, char separator);

  char guess_separator() const;
  bool take(char c);
  std::string_view take_cell();
  char* take_quoted(char* out);

  std::string text_;  // quotes are undone in place
  char separator_ = ',';
  std::size_t at_ = 0;
  std::size_t line_ = 1;
  std::size_t record_line_ = 0;
  std::vector<std::string_view> cells_;
  bool has_unclosed_quote_ = false;
};

}  // namespace ascendtool
