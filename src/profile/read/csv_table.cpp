#include "profile/read/csv_table.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/error.h"
#include "base/letter_case.h"
#include "base/text.h"
#include "profile/model/numbers.h"

namespace ascendtool::profile {
namespace {

/// People put a title above a table that they pass on.
constexpr std::size_t kMostTitleLines = 10;
/// The widest, a step trace, has two for each reduction.
constexpr std::size_t kMostColumns = 10'000;
constexpr auto kWordsForTotal =
    std::to_array<std::string_view>({"total", "grandtotal", "合计", "总计", "总和"});

/// With ASCII for the full-width forms, U+FF01 to U+FF5E, that a Chinese keyboard types.
std::string narrowed(std::string_view text) {
  std::string narrow;
  while (!text.empty()) {
    const bool is_wide = utf8_length(text) == 3 && text >= "！" && text.substr(0, 3) <= "～";
    narrow += is_wide ? static_cast<char>(' ' + (text[1] & 1) * 64 + (text[2] & 63)) : text.front();
    text.remove_prefix(is_wide ? 3 : 1);
  }
  return narrow;
}

std::string key_of(std::string_view name) {
  std::string key = lower_case(narrowed(name));
  for (const std::string_view gap : {" ", "_", "\u00A0", "\u3000"}) key = replace_all(key, gap, "");
  for (const std::string_view micro : {"\u00B5", "\u03BC"}) key = replace_all(key, micro, "u");
  return key;
}

}  // namespace

CsvTable::CsvTable(const std::string& path, const std::vector<ColumnNames>& required) : reader_(path) {
  const auto is_present = [this](const ColumnNames& names) { return find(names).has_value(); };
  const ColumnNames* missing = nullptr;
  for (std::size_t above = 0; above <= kMostTitleLines && reader_.next(); ++above) {
    take_header(path);
    const auto lacked = std::ranges::find_if_not(required, is_present);
    if (lacked == required.end()) return;
    if (missing == nullptr || &*lacked > missing) missing = &*lacked;
  }
  if (missing == nullptr) throw FileError(path, "is empty");
  fail_file(path, "has no column {}", fmt::join(*missing, " or "));
}

void CsvTable::take_header(const std::string& path) {
  if (reader_.cells().size() > kMostColumns)
    fail_file(path, "has more than the limit of {} columns", kMostColumns);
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
  if (!reader_.next()) return false;
  if (!reader_.is_at_last_record()) return true;
  if (!reader_.has_unclosed_quote() && is_row_of_totals()) return false;
  is_truncated_ = reader_.has_unclosed_quote() || reader_.cells().size() < header_.size();
  return !is_truncated_;
}

/// People add one in a spreadsheet, and it would count everything twice.
bool CsvTable::is_row_of_totals() const {
  const auto label = std::ranges::find_if_not(reader_.cells(), &std::string_view::empty);
  return label != reader_.cells().end() &&
         std::ranges::count(kWordsForTotal, replace_all(key_of(*label), ":", "")) > 0;
}

std::string_view CsvTable::text(Column column) const {
  return column && *column < reader_.cells().size() ? reader_.cells()[*column] : std::string_view();
}

bool CsvTable::has_value(Column column) const { return !text(column).empty() && text(column) != "N/A"; }

std::string_view CsvTable::plain_text(Column column) const {
  const std::string_view cell = text(column);
  const bool may_have_decimal_comma = reader_.separator() != ',';
  const auto is_unusual = [&](char c) { return c == '\xEF' || (c == ',' && may_have_decimal_comma); };
  if (std::ranges::none_of(cell, is_unusual)) return cell;
  std::string& rewritten = rewritten_.emplace_front(narrowed(cell));
  if (may_have_decimal_comma) std::ranges::replace(rewritten, ',', '.');
  return parse_real(rewritten) ? rewritten : cell;
}

void CsvTable::note_bad_cell(std::size_t column) const {
  if (bad_cell_count_++ == 0)
    first_bad_cell_ = fmt::format("line {}: {} is '{}'", line(), header_[column], text(column));
}

std::optional<double> CsvTable::real(Column column) const {
  std::optional<double> number = parse_real(text(column));
  if (!number) number = parse_real(plain_text(column));
  if (number && std::isfinite(*number)) return number;
  if (has_value(column)) note_bad_cell(*column);
  return std::nullopt;
}

std::optional<double> CsvTable::required_real(Column column) const {
  if (column && !has_value(column)) note_bad_cell(*column);
  return real(column);
}

std::optional<std::int64_t> CsvTable::integer(Column column) const {
  const std::optional<std::int64_t> number = parse_integer(text(column));
  return number ? number : scaled_decimal(plain_text(column), 0);
}

std::optional<std::int64_t> CsvTable::scaled(Column column, int power) const {
  std::optional<std::int64_t> number = scaled_decimal(text(column), power);
  if (!number) number = scaled_decimal(plain_text(column), power);
  if (!number && has_value(column)) note_bad_cell(*column);
  return number;
}

}  // namespace ascendtool::profile
