#include "profile/read/csv_cells.h"

#include <utility>

#include "base/io/text_file.h"
#include "profile/model/numbers.h"

namespace ascendtool::profile {

std::optional<std::int64_t> integer_cell(const CsvTable& rows, CsvColumn column) {
  const std::optional<std::int64_t> number = parse_integer(rows.text(column));
  return number ? number : scaled_decimal(rows.number_text(column).value_or(""), 0);
}

std::string_view plain_cell(const CsvTable& rows, CsvColumn column) {
  return rows.number_text(column).value_or(rows.text(column));
}

void warn_of_damage(const CsvTable& rows, const std::string& path, std::vector<std::string> losses,
                    bool keeps_all_times, std::vector<Warning>& warnings) {
  const bool is_harmless = keeps_all_times && rows.incomplete_row_count() == 0;
  if (rows.bad_cell_count() > 0) {
    losses.push_back(fmt::format("{}, which is no number; {} left out{}", rows.first_bad_cell(),
                                 count_of(rows.bad_cell_count(), "such cell"),
                                 is_harmless ? "" : ", with the kernels and steps that need them"));
  }
  if (std::string left_out = rows.left_out_warning(); !left_out.empty())
    losses.push_back(std::move(left_out));
  if (!losses.empty() && is_harmless)
    warn_once(warnings,
              {WarningCode::kHarmlessBadCells, path, join(losses, "; ") + "; no kernel or step was lost"});
  if (!losses.empty() && !is_harmless)
    warn_once(warnings, {WarningCode::kBadCells, path, join(losses, "; ")});
  // A column that is used has been refused already, so these can only be extra ones.
  std::size_t non_utf8_columns = 0;
  for (std::size_t i = 0; i < rows.header().size(); ++i) non_utf8_columns += rows.is_utf8_column(i) ? 0 : 1;
  if (non_utf8_columns > 0) {
    warn_once(warnings, {WarningCode::kDamagedExtra, path,
                         fmt::format("left out {} with text that is not UTF-8; {}",
                                     count_of(non_utf8_columns, "extra column"), kSaveAsUtf8)});
  }
  if (rows.is_truncated())
    warn_once(warnings, {WarningCode::kTruncated, path,
                         fmt::format("is cut short in line {}; kept the rows before it", rows.line())});
}

}  // namespace ascendtool::profile
