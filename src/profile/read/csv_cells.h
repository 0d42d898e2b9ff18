#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/formats/csv_table.h"
#include "base/io/file.h"
#include "base/text/text.h"
#include "profile/model/capture.h"

// The readers of a profile's CSV files share these ways to read cells, and to report those that are damaged.

namespace ascendtool::profile {

/// Also accepts "3.0", as pandas writes an integer.
std::optional<std::int64_t> integer_cell(const CsvTable& rows, CsvColumn column);

/// Returns the cell as a program would write it, which means without a decimal comma.
std::string_view plain_cell(const CsvTable& rows, CsvColumn column);

/// Finds a file that was cut inside the number in its last cell. The profiler ends every line, and writes its
/// times and sizes with decimals. A cut among the decimals loses less than one unit, and is not noticed.
class LastCell {
 public:
  /// `figures` are the columns whose numbers count.
  LastCell(const std::string& path, const CsvTable& rows, std::span<const CsvColumn> figures) : rows_(rows) {
    const CsvColumn last = rows.header().size() - 1;
    if (std::ranges::count(figures, last) > 0 && lacks_line_end(path)) column_ = last;
  }

  /// Returns whether the current row is the last one, and was cut. Call it for every row.
  bool is_cut() {
    if (!column_) return false;
    const std::string_view cell = rows_.text(column_);
    if (!rows_.record().is_at_last_record()) {
      all_have_decimals_ = all_have_decimals_.value_or(true) && cell.find_first_of(".,") != cell.npos;
    } else if (cell.empty() || (is_digits(cell) && cell != "0")) {
      code_ = all_have_decimals_.value_or(false) ? WarningCode::kTruncated : WarningCode::kUnterminated;
    }
    return code_ == WarningCode::kTruncated;
  }

  void warn(const std::string& path, std::vector<Warning>& warnings) const {
    if (!code_) return;
    warn_once(warnings,
              {*code_, path,
               code_ == WarningCode::kTruncated
                   ? "is cut short in its last cell; kept the rows before it"
                   : "has no final line end, so its last number may be cut; if it is whole, add a line end"});
  }

 private:
  static bool lacks_line_end(const std::string& path) {
    const File file(path);
    return file.size() > 0 && file.read(file.size() - 1, 1).find_first_of("\r\n\"") == std::string::npos;
  }

  const CsvTable& rows_;
  CsvColumn column_;                       // none if the file cannot have been cut in a number that counts
  std::optional<bool> all_have_decimals_;  // of the rows above; none if there are no such rows
  std::optional<WarningCode> code_;
};

/// Counts the rows that are left out for one cause.
class LostRows {
 public:
  void add(std::size_t line) {
    if (count_++ == 0) first_line_ = line;
  }
  bool empty() const { return count_ == 0; }

  /// Returns one clause, or none if no row was lost.
  std::vector<std::string> describe(std::string_view noun, std::string_view cause) const {
    if (empty()) return {};
    return {fmt::format("left out {} {}; the first is line {}", count_of(count_, noun), cause, first_line_)};
  }

 private:
  std::size_t count_ = 0;
  std::size_t first_line_ = 0;
};

/// `losses` describes what the caller has left out. `keeps_all_times` says that it left out no kernel and no
/// step.
void warn_of_damage(const CsvTable& rows, const std::string& path, std::vector<std::string> losses,
                    bool keeps_all_times, std::vector<Warning>& warnings);

}  // namespace ascendtool::profile
