#pragma once

#include <cstddef>
#include <cstdint>
#include <forward_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/formats/csv.h"

namespace ascendtool {

/// The names that one column has in different files and versions.
using CsvNames = std::vector<std::string>;
/// The position of a column. It is none for a column that the file lacks, whose cells all read as empty.
using CsvColumn = std::optional<std::size_t>;

/// Reads a CSV file with a header row by row, also after a spreadsheet or a person has edited it. Columns are
/// found by name, whatever the letter case, spaces, underscores and hyphens.
class CsvTable {
 public:
  /// Takes the first record that has all `required` columns as the header, and ignores the titles above it.
  /// Throws a FileError. If a column is missing, the message ends with `advice`.
  CsvTable(const std::string& path, const std::vector<CsvNames>& required, std::string_view advice = "");

  const std::vector<std::string>& header() const { return header_; }
  /// Finds a column in order to use it. Throws a FileError if one of its cells is not UTF-8, so that a file
  /// is refused before any of its rows is used.
  CsvColumn find(const CsvNames& names) const;
  /// Returns whether the name and all cells of the column are UTF-8.
  bool is_utf8_column(std::size_t column) const { return first_non_utf8_line_[column] == 0; }

  /// Moves to the next row of data, and returns false if there is none. It leaves out totals, repeated
  /// headers, and rows that end before a required column. It stops before a last row that is truncated.
  bool next_row();
  /// Moves to the next record, whatever it holds. This is for a caller that has its own rule for data.
  bool next_record();
  const CsvReader& record() const { return reader_; }
  std::size_t line() const { return reader_.line(); }
  /// Returns whether `next_row` stopped before a truncated row.
  bool is_truncated() const { return is_truncated_; }

  /// Counts the current row as incomplete.
  void leave_out_row();
  /// Returns how many of the rows that were left out may have held data, unlike totals and repeated headers.
  std::size_t incomplete_row_count() const { return incomplete_row_count_; }
  /// Returns a warning that counts the rows that were left out, or an empty string if there are none.
  std::string left_out_warning() const;

  // The texts of cells stay valid until the next row.

  std::string_view text(CsvColumn column) const {
    return column && *column < reader_.cells().size() ? reader_.cells()[*column] : std::string_view();
  }
  /// Returns false for an empty cell and for `N/A`.
  bool has_value(CsvColumn column) const { return !text(column).empty() && text(column) != "N/A"; }
  /// Returns the cell with a point in place of a decimal comma, which is accepted when the separator is not a
  /// comma. Returns none for a number such as `2,197` if its sign may separate thousands.
  std::optional<std::string_view> number_text(CsvColumn column) const {
    return reader_.separator() == ',' ? text(column) : with_decimal_point(text(column));
  }
  /// Returns the cell as a finite number. Any other value is counted as a bad cell.
  std::optional<double> real(CsvColumn column) const;

  /// Counts a cell of the current row that should be a number, but is not.
  void count_bad_cell(std::size_t column) const;
  std::size_t bad_cell_count() const { return bad_cell_count_; }
  /// Returns a text such as "line 3: Computing is '1,234.5'".
  const std::string& first_bad_cell() const { return first_bad_cell_; }

 private:
  enum class RowKind : std::uint8_t { kData, kTotalOrHeader, kIncomplete, kTruncated };

  void read_header(const std::vector<CsvNames>& required, std::string_view advice);
  CsvColumn position_of(const CsvNames& names) const;
  RowKind kind_of(const CsvReader& row) const;
  void count_left_out_row();
  void find_non_utf8_cells();
  bool may_be_thousands(std::string_view cell) const;
  std::optional<std::string_view> with_decimal_point(std::string_view cell) const;

  std::string path_;
  std::string text_;
  CsvReader reader_;
  std::vector<std::string> header_;
  std::vector<std::string> keys_;                 // the normalised names of the columns
  std::size_t required_width_ = 0;                // the cells up to the last required column
  std::vector<std::size_t> first_non_utf8_line_;  // for each column; 0 if there is none
  bool is_truncated_ = false;
  std::size_t left_out_count_ = 0;
  std::size_t incomplete_row_count_ = 0;
  std::size_t first_left_out_line_ = 0;
  // Each of these two is computed when it is first needed.
  mutable std::optional<bool> comma_is_decimal_;
  mutable std::optional<bool> point_is_decimal_;
  mutable std::size_t bad_cell_count_ = 0;
  mutable std::string first_bad_cell_;
  mutable std::forward_list<std::string> rewritten_cells_;
};

}  // namespace ascendtool
