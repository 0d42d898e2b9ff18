#pragma once

#include <cstddef>
#include <cstdint>
#include <forward_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/formats/csv_reader.h"

namespace ascendtool::profile {

/// The names that a column has in different files and versions.
using ColumnNames = std::vector<std::string>;
/// A position, or none for a column that the file lacks, whose cells are all empty.
using Column = std::optional<std::size_t>;

/// A CSV of the profiler, row by row. Its columns change with version and level, so they are found by name,
/// whatever its letter case, spaces, underscores and the width of its characters.
class CsvTable {
 public:
  /// The header is the first of the file's first lines that has all of `required`. Throws a FileError.
  CsvTable(const std::string& path, const std::vector<ColumnNames>& required);

  const std::vector<std::string_view>& header() const { return header_; }
  Column find(const ColumnNames& names) const;

  /// Moves to the next row; false if there is none. Rows of totals do not count, nor does a last row that is
  /// cut short.
  bool next();
  std::size_t line() const { return reader_.line(); }
  /// Whether the last row was cut short.
  bool is_truncated() const { return is_truncated_; }

  /// Valid as long as the table.
  std::string_view text(Column column) const;
  /// False for an empty cell and for `N/A`.
  bool has_value(Column column) const;
  /// None unless the cell is a finite number.
  std::optional<double> real(Column column) const;
  /// The same, but a missing value is a bad cell too.
  std::optional<double> required_real(Column column) const;
  /// Also of "3.0".
  std::optional<std::int64_t> integer(Column column) const;
  /// The number times 10^`power`, exactly.
  std::optional<std::int64_t> scaled(Column column, int power) const;
  /// The text; of a number with a decimal comma or full-width digits, as a program writes it. Valid until the
  /// next row.
  std::string_view plain_text(Column column) const;

  /// Of the cells that `real` and `scaled` found to be neither a number nor missing.
  std::size_t bad_cell_count() const { return bad_cell_count_; }
  /// "line 3: Computing is '1,234.5'"
  const std::string& first_bad_cell() const { return first_bad_cell_; }

 private:
  void take_header();
  bool may_be_thousands(Column column) const;
  void note_bad_cell(std::size_t column) const;

  std::string path_;
  CsvReader reader_;
  std::vector<std::string_view> header_;
  std::vector<std::string> keys_;  // what the header's cells are compared by
  bool is_truncated_ = false;
  mutable std::optional<bool> comma_is_decimal_;  // each found out when it first matters
  mutable std::optional<bool> point_is_decimal_;
  mutable std::size_t bad_cell_count_ = 0;
  mutable std::string first_bad_cell_;
  mutable std::forward_list<std::string> rewritten_;  // cells of this row
};

}  // namespace ascendtool::profile
