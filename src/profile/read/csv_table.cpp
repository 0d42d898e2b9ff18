#include "profile/read/csv_table.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/text/letter_case.h"
#include "base/text/text.h"
#include "profile/model/numbers.h"
#include "profile/read/spreadsheet_habits.h"

namespace ascendtool::profile {
namespace {

/// People put a title above a table that they pass on.
constexpr std::size_t kMostTitleLines = 10;
/// The widest, a step trace, has two for each reduction.
constexpr std::size_t kMostColumns = 10'000;

std::string key_of(std::string_view name) {
  std::string key = lower_case(narrowed(name));
  for (const std::string_view gap : {" ", "_", "\u00A0", "\u3000"}) key = replace_all(key, gap, "");
  for (const std::string_view micro : {"\u00B5", "\u03BC"}) key = replace_all(key, micro, "u");
  return key;
}

}  // namespace

CsvTable::CsvTable(const std::string& path, const std::vector<ColumnNames>& required)
    : path_(path), reader_(path) {
  const auto is_present = [this](const ColumnNames& names) { return find(names).has_value(); };
  const ColumnNames* missing = nullptr;
  for (std::size_t above = 0; above <= kMostTitleLines && reader_.next(); ++above) {
    take_header();
    const auto lacked = std::ranges::find_if_not(required, is_present);
    if (lacked == required.end()) return;
    if (missing == nullptr || &*lacked > missing) missing = &*lacked;
  }
  if (missing == nullptr) throw FileError(path, "is empty");
  fail_file(path, "has no column {}", fmt::join(*missing, " or "));
}

void CsvTable::take_header() {
  if (reader_.cells().size() > kMostColumns)
    fail_file(path_, "has more than the limit of {} columns", kMostColumns);
  header_.assign(reader_.cells().begin(), reader_.cells().end());
  keys_.resize(header_.size());
  std::ranges::transform(header_, keys_.begin(), key_of);
}

Column CsvTable::find(const ColumnNames& names) const {
  for (const std::string_view name : names) {
    if (const auto found = std::ranges::find(keys_, key_of(name)); found != keys_.end())
      return found - keys_.begin();
  }
  return std::nullopt;
}

bool CsvTable::next() {
  rewritten_.clear();
  while (reader_.next()) {
    const bool is_last = reader_.is_at_last_record();
    if (!reader_.has_unclosed_quote() && is_row_of_totals(reader_.cells(), header_.size(), is_last)) continue;
    is_truncated_ = is_last && (reader_.has_unclosed_quote() || reader_.cells().size() < header_.size());
    return !is_truncated_;
  }
  return false;
}

std::string_view CsvTable::text(Column column) const {
  return column && *column < reader_.cells().size() ? reader_.cells()[*column] : std::string_view();
}

bool CsvTable::has_value(Column column) const { return !text(column).empty() && text(column) != "N/A"; }

std::string_view CsvTable::plain_text(Column column) const {
  const std::string_view cell = text(column);
  const bool may_have_decimal_comma = reader_.separator() != ',';
  const auto is_unusual = [&](char c) { return c == '\xEF' || (c == ',' && may_have_decimal_comma); };
  if (std::ranges::none_of(cell, is_unusual) || may_be_thousands(column)) return cell;
  std::string& rewritten = rewritten_.emplace_front(narrowed(cell));
  if (may_have_decimal_comma) std::ranges::replace(rewritten, ',', '.');
  return parse_real(rewritten) ? rewritten : cell;
}

bool CsvTable::may_be_thousands(Column column) const {
  const char sign = reader_.separator() == ',' ? '\0' : ambiguous_sign(text(column));
  if (sign == '\0') return false;
  std::optional<bool>& is_decimal = sign == ',' ? comma_is_decimal_ : point_is_decimal_;
  if (!is_decimal) is_decimal = is_decimal_sign(sign, path_);
  return !*is_decimal;
}

void CsvTable::note_bad_cell(std::size_t column) const {
  if (bad_cell_count_++ > 0) return;
  first_bad_cell_ = fmt::format("line {}: {} is '{}'{}", line(), header_[column], text(column),
                                may_be_thousands(column) ? " (save it without separators of thousands)" : "");
}

std::optional<double> CsvTable::real(Column column) const {
  std::optional<double> number = parse_real(text(column));
  if (!number) number = parse_real(plain_text(column));
  if (number && std::isfinite(*number) && !may_be_thousands(column)) return number;
  if (has_value(column)) note_bad_cell(*column);
  return std::nullopt;
}

std::optional<double> CsvTable::required_real(Column column) const {
  if (column && !has_value(column)) note_bad_cell(*column);
  return real(column);
}

std::optional<std::int64_t> CsvTable::integer(Column column) const {
  const std::optional<std::int64_t> number = parse_integer(text(column));
  return number || may_be_thousands(column) ? number : scaled_decimal(plain_text(column), 0);
}

std::optional<std::int64_t> CsvTable::scaled(Column column, int power) const {
  std::optional<std::int64_t> number = scaled_decimal(text(column), power);
  if (!number) number = scaled_decimal(plain_text(column), power);
  if (number && !may_be_thousands(column)) return number;
  if (has_value(column)) note_bad_cell(*column);
  return std::nullopt;
}

}  // namespace ascendtool::profile
