#include "base/formats/csv_table.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/error.h"
#include "base/io/text_file.h"
#include "base/text/text.h"

namespace ascendtool {
namespace {

constexpr std::size_t kMaxTitleLines = 100;
/// The widest real table is a step trace, which has two columns for each reduction.
constexpr std::size_t kMaxColumns = 10'000;
constexpr std::size_t kDigitsPerGroup = 3;

constexpr auto kWordsForTotal = std::to_array<std::string_view>(
    {"total", "totals", "grand", "grandtotal", "subtotal", "合计", "总计", "总和", "汇总", "小计"});
/// These words are also the names of operators, so they count only in a row that is mostly empty.
constexpr auto kWordsForFormula =
    std::to_array<std::string_view>({"sum", "average", "avg", "mean", "求和", "平均", "平均值"});

/// Returns the form in which column names and labels are compared.
std::string normalised(std::string_view name) {
  std::string key = lower_case(name);
  std::erase_if(key, [](char c) { return c == ' ' || c == '_' || c == '-'; });
  for (const auto& [typed, plain] :
       {std::pair("\u00B5", "u"), {"\u03BC", "u"}, {"（", "("}, {"）", ")"}, {"\u00A0", ""}, {"\u3000", ""}})
    key = replace_all(key, typed, plain);
  return key;
}

bool starts_with_word(std::string_view label, std::span<const std::string_view> words) {
  for (const std::string_view end : {" ", ":", "(", "：", "（"}) label = label.substr(0, label.find(end));
  return std::ranges::count(words, normalised(label)) > 0;
}

bool is_number_or_empty(std::string_view cell) {
  return cell.find_first_not_of("0123456789.,+-eE% ") == std::string_view::npos;
}

/// A row of sums or means would count everything twice. Operators have such names too, so the row must also
/// be the last one, or be mostly empty. `width` is the number of columns.
bool is_total_row(std::span<const std::string_view> cells, std::size_t width, bool is_last) {
  const auto label = std::ranges::find_if_not(cells, &std::string_view::empty);
  if (label == cells.end()) return false;
  if (is_last && starts_with_word(*label, kWordsForTotal)) return true;
  if (!std::all_of(label + 1, cells.end(), is_number_or_empty)) return false;
  const std::size_t filled = cells.size() - std::ranges::count(cells, std::string_view());
  if (2 * filled >= width) return false;
  if (is_number_or_empty(*label)) return label != cells.begin() && cells.size() >= width;
  // A label that is not UTF-8 may be any of the words.
  return starts_with_word(*label, kWordsForTotal) || starts_with_word(*label, kWordsForFormula) ||
         (cells.size() >= width && !is_utf8(*label));
}

enum class SignUse : std::uint8_t { kNone, kDecimal, kThousands, kEither };

/// Returns what `sign`, which is a comma or a point, can mean in this cell.
SignUse use_of(char sign, std::string_view cell) {
  if (cell.starts_with('-')) cell.remove_prefix(1);
  const std::size_t at = cell.find(sign);
  if (at == std::string_view::npos || !is_number_or_empty(cell)) return SignUse::kNone;
  const std::string_view before = cell.substr(0, at);
  const std::string_view after = cell.substr(at + 1);
  const bool starts_as_grouped = is_digits(before) && before.size() <= kDigitsPerGroup && before[0] != '0' &&
                                 after.size() >= kDigitsPerGroup &&
                                 is_digits(after.substr(0, kDigitsPerGroup));
  if (starts_as_grouped && after.size() == kDigitsPerGroup) return SignUse::kEither;
  if (is_digits(after)) return SignUse::kDecimal;
  const bool has_another_sign =
      starts_as_grouped && (after[kDigitsPerGroup] == '.' || after[kDigitsPerGroup] == ',');
  return has_another_sign ? SignUse::kThousands : SignUse::kNone;
}

/// Returns whether the other numbers in the text show that `sign` is the decimal sign. If they show nothing,
/// the decimal sign is a comma when the separator is a semicolon, and a point otherwise.
bool is_decimal_sign(char sign, std::string_view text) {
  CsvReader reader(text);
  bool separates_thousands = false;
  while (reader.next()) {
    for (const std::string_view cell : reader.cells()) {
      const SignUse use = use_of(sign, cell);
      if (use == SignUse::kDecimal) return true;
      separates_thousands = separates_thousands || use == SignUse::kThousands;
    }
  }
  return !separates_thousands && sign == (reader.separator() == ';' ? ',' : '.');
}

}  // namespace

CsvTable::CsvTable(const std::string& path, const std::vector<CsvNames>& required, std::string_view advice)
    : path_(path), text_(read_text_file(path)), reader_(text_) {
  read_header(required, advice);
  for (const CsvNames& names : required)
    required_width_ = std::max(required_width_, position_of(names).value_or(0) + 1);
  first_non_utf8_line_.resize(header_.size());
  if (!is_utf8(text_)) find_non_utf8_cells();
}

void CsvTable::read_header(const std::vector<CsvNames>& required, std::string_view advice) {
  const auto is_present = [this](const CsvNames& names) { return position_of(names).has_value(); };
  const CsvNames* missing = nullptr;
  for (std::size_t above = 0; above <= kMaxTitleLines && reader_.next(); ++above) {
    if (reader_.cells().size() > kMaxColumns)
      fail_file(path_, "has more than the limit of {} columns", kMaxColumns);
    header_.assign(reader_.cells().begin(), reader_.cells().end());
    keys_.resize(header_.size());
    std::ranges::transform(header_, keys_.begin(), normalised);
    const auto lacked = std::ranges::find_if_not(required, is_present);
    if (lacked == required.end()) return;
    if (missing == nullptr || &*lacked > missing) missing = &*lacked;
  }
  if (missing == nullptr) throw FileError(path_, "is empty");
  fail_file(path_, "has no column {}{}", join(*missing, " or "),
            is_utf8(text_) ? advice : fmt::format(", and is not UTF-8 text; {}", kSaveAsUtf8));
}

void CsvTable::find_non_utf8_cells() {
  for (CsvReader row(text_); row.next();) {
    if (row.line() < line() || (row.line() > line() && kind_of(row) != RowKind::kData)) continue;
    const std::span<const std::string_view> cells = row.cells();
    for (std::size_t column = 0; column < std::min(cells.size(), header_.size()); ++column) {
      if (is_utf8_column(column) && !is_utf8(cells[column])) first_non_utf8_line_[column] = row.line();
    }
    // In a last row of numbers, only the label can tell a total from data.
    const auto label = std::ranges::find_if_not(cells, &std::string_view::empty);
    if (row.is_at_last_record() && label != cells.end() && !is_utf8(*label) &&
        std::all_of(label + 1, cells.end(), is_number_or_empty))
      fail_not_utf8(path_, row.line());
  }
}

CsvColumn CsvTable::position_of(const CsvNames& names) const {
  for (const std::string_view name : names) {
    if (const auto found = std::ranges::find(keys_, normalised(name)); found != keys_.end())
      return found - keys_.begin();
  }
  return std::nullopt;
}

CsvColumn CsvTable::find(const CsvNames& names) const {
  const CsvColumn column = position_of(names);
  if (column && !is_utf8_column(*column)) fail_not_utf8(path_, first_non_utf8_line_[*column]);
  return column;
}

CsvTable::RowKind CsvTable::kind_of(const CsvReader& row) const {
  if (row.has_unclosed_quote()) return RowKind::kTruncated;
  const std::span<const std::string_view> cells = row.cells();
  const bool is_last = row.is_at_last_record();
  if (is_total_row(cells, header_.size(), is_last)) return RowKind::kTotalOrHeader;
  if (is_last && cells.size() < header_.size()) return RowKind::kTruncated;
  // Files that were joined repeat the header, each time with its byte-order mark.
  const bool is_header = without_byte_order_mark(cells.front()) == header_.front() &&
                         std::equal(cells.begin() + 1, cells.end(), header_.begin() + 1, header_.end());
  if (is_header) return RowKind::kTotalOrHeader;
  return cells.size() < required_width_ ? RowKind::kIncomplete : RowKind::kData;
}

bool CsvTable::next_record() {
  rewritten_cells_.clear();
  return reader_.next();
}

bool CsvTable::next_row() {
  while (next_record()) {
    const RowKind kind = kind_of(reader_);
    is_truncated_ = kind == RowKind::kTruncated;
    if (kind == RowKind::kData || is_truncated_) return !is_truncated_;
    kind == RowKind::kIncomplete ? leave_out_row() : count_left_out_row();
  }
  return false;
}

void CsvTable::leave_out_row() {
  ++incomplete_row_count_;
  count_left_out_row();
}

void CsvTable::count_left_out_row() {
  if (left_out_count_++ == 0) first_left_out_line_ = line();
}

std::string CsvTable::left_out_warning() const {
  if (left_out_count_ == 0) return "";
  return fmt::format("left out {} (totals, repeated headers or incomplete rows); the first is line {}",
                     count_of(left_out_count_, "row"), first_left_out_line_);
}

bool CsvTable::may_be_thousands(std::string_view cell) const {
  if (cell.size() <= kDigitsPerGroup) return false;
  const char sign = cell[cell.size() - kDigitsPerGroup - 1];
  if ((sign != '.' && sign != ',') || use_of(sign, cell) != SignUse::kEither) return false;
  std::optional<bool>& is_decimal = sign == ',' ? comma_is_decimal_ : point_is_decimal_;
  if (!is_decimal) is_decimal = is_decimal_sign(sign, text_);
  return !*is_decimal;
}

std::optional<std::string_view> CsvTable::with_decimal_point(std::string_view cell) const {
  if (may_be_thousands(cell)) return std::nullopt;
  if (!contains(cell, ",")) return cell;
  const std::string& rewritten = rewritten_cells_.emplace_front(replace_all(cell, ",", "."));
  return parse_real(rewritten) ? rewritten : cell;
}

std::optional<double> CsvTable::real(CsvColumn column) const {
  const std::optional<double> number = parse_real(number_text(column).value_or(""));
  if (number && std::isfinite(*number)) return number;
  if (has_value(column)) count_bad_cell(*column);
  return std::nullopt;
}

void CsvTable::count_bad_cell(std::size_t column) const {
  if (bad_cell_count_++ > 0) return;
  first_bad_cell_ = fmt::format("line {}: {} is '{}'{}", line(), header_[column], text(column),
                                number_text(column) ? "" : " (save it without separators of thousands)");
}

}  // namespace ascendtool
