#include "profile/read/spreadsheet_habits.h"

#include <algorithm>
#include <array>

#include "base/formats/csv_reader.h"
#include "base/text/letter_case.h"
#include "base/text/text.h"

namespace ascendtool::profile {
namespace {

constexpr auto kWordsForTotal = std::to_array<std::string_view>(
    {"total", "totals", "grand", "subtotal", "合计", "总计", "总和", "汇总", "小计"});
/// These are also the names of operators.
constexpr auto kWordsForFormula =
    std::to_array<std::string_view>({"sum", "average", "avg", "mean", "求和", "平均", "平均值"});
constexpr std::size_t kDigitsOfGroup = 3;

bool starts_with_any(std::string_view label, std::span<const std::string_view> words) {
  const std::string text = lower_case(narrowed(label));
  return std::ranges::count(words, text.substr(0, text.find_first_of(" :("))) > 0;
}

bool is_number_or_empty(std::string_view cell) {
  return cell.find_first_not_of("0123456789.,+-eE% ") == std::string_view::npos;
}

enum class SignUse : std::uint8_t { kNone, kDecimal, kThousands, kEither };

SignUse use_of(char sign, std::string_view cell) {
  if (cell.starts_with('-')) cell.remove_prefix(1);
  const std::size_t at = cell.find(sign);
  if (at == std::string_view::npos || !is_number_or_empty(cell)) return SignUse::kNone;
  const std::string_view before = cell.substr(0, at);
  const std::string_view after = cell.substr(at + 1);
  const bool starts_as_grouped = is_digits(before) && before.size() <= kDigitsOfGroup && before[0] != '0' &&
                                 after.size() >= kDigitsOfGroup && is_digits(after.substr(0, kDigitsOfGroup));
  if (starts_as_grouped && after.size() == kDigitsOfGroup) return SignUse::kEither;
  if (is_digits(after)) return SignUse::kDecimal;
  const bool has_another_sign =
      starts_as_grouped && (after[kDigitsOfGroup] == '.' || after[kDigitsOfGroup] == ',');
  return has_another_sign ? SignUse::kThousands : SignUse::kNone;
}

}  // namespace

std::string narrowed(std::string_view text) {
  std::string narrow;
  while (!text.empty()) {
    const bool is_wide = utf8_length(text) == 3 && text >= "！" && text.substr(0, 3) <= "～";
    narrow += is_wide ? static_cast<char>(' ' + (text[1] & 1) * 64 + (text[2] & 63)) : text.front();
    text.remove_prefix(is_wide ? 3 : 1);
  }
  return narrow;
}

bool is_row_of_totals(std::span<const std::string_view> cells, std::size_t width, bool is_last) {
  const auto label = std::ranges::find_if_not(cells, &std::string_view::empty);
  if (label == cells.end()) return false;
  if (is_last && starts_with_any(*label, kWordsForTotal)) return true;
  if (!std::all_of(label + 1, cells.end(), is_number_or_empty)) return false;
  const std::size_t filled = cells.size() - std::ranges::count(cells, std::string_view());
  if (2 * filled >= width) return false;
  if (is_number_or_empty(*label)) return label != cells.begin() && cells.size() >= width;
  return starts_with_any(*label, kWordsForTotal) || starts_with_any(*label, kWordsForFormula);
}

char ambiguous_sign(std::string_view cell) {
  if (cell.size() <= kDigitsOfGroup) return 0;
  const char sign = cell[cell.size() - kDigitsOfGroup - 1];
  return (sign == '.' || sign == ',') && use_of(sign, cell) == SignUse::kEither ? sign : '\0';
}

bool is_decimal_sign(char sign, const std::string& path) {
  CsvReader reader(path);
  bool parts_thousands = false;
  while (reader.next()) {
    for (const std::string_view cell : reader.cells()) {
      const SignUse use = use_of(sign, cell);
      if (use == SignUse::kDecimal) return true;
      parts_thousands = parts_thousands || use == SignUse::kThousands;
    }
  }
  return !parts_thousands && sign == (reader.separator() == ';' ? ',' : '.');
}

}  // namespace ascendtool::profile
