#include "profile/model/numbers.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/io/file.h"
#include "base/text/text.h"

namespace ascendtool::profile {
namespace {

constexpr std::int64_t kLargestExponent = 400;

bool take(std::string_view& text, char c) {
  if (!text.starts_with(c)) return false;
  text.remove_prefix(1);
  return true;
}

std::string_view take_digits(std::string_view& text) {
  std::size_t count = 0;
  while (count < text.size() && text[count] >= '0' && text[count] <= '9') ++count;
  const std::string_view digits = text.substr(0, count);
  text.remove_prefix(count);
  return digits;
}

/// Joins `whole` and `fraction`, pads them with zeros, and returns their first `count` digits as a rounded
/// number.
std::optional<std::int64_t> leading_digits(std::string_view whole, std::string_view fraction,
                                           std::int64_t count) {
  const auto digit = [&](std::size_t at) {
    if (at < whole.size()) return whole[at] - '0';
    return at - whole.size() < fraction.size() ? fraction[at - whole.size()] - '0' : 0;
  };
  if (count < 0) return 0;
  std::int64_t value = 0;
  for (std::int64_t at = 0; at < count; ++at) {
    if (value > kLargestNs / 10) return std::nullopt;
    value = value * 10 + digit(at);
  }
  return value + (digit(count) >= 5 ? 1 : 0);
}

/// Returns false if the text has anything but digits. A timestamp has sixteen digits, so they are converted
/// eight at a time: the bytes of a word are combined into pairs, then into fours, then into one number.
bool append_digits(std::string_view digits, std::uint64_t& value) {
  constexpr std::uint64_t kOnes = 0x0101010101010101;
  for (; digits.size() >= sizeof kOnes; digits.remove_prefix(sizeof kOnes)) {
    std::uint64_t word = load_unaligned<std::uint64_t>(digits.data()) ^ ('0' * kOnes);
    if (((word | (word + 6 * kOnes)) & (0xF0 * kOnes)) != 0) return false;
    word = (word * 10 + (word >> 8)) & 0x00FF00FF00FF00FF;
    word = (word * 100 + (word >> 16)) & 0x0000FFFF0000FFFF;
    value = value * 100'000'000 + ((word * 10'000 + (word >> 32)) & 0xFFFFFFFF);
  }
  for (const char c : digits) {
    if (c < '0' || c > '9') return false;
    value = value * 10 + (c - '0');
  }
  return true;
}

/// This is the fast path for nearly every time that the profiler writes: digits, and exactly `power` decimals
/// or none.
inline std::optional<std::int64_t> parse_usual_decimal(std::string_view text, int power) {
  constexpr std::size_t kMaxDigits = std::numeric_limits<std::uint64_t>::digits10;
  const auto decimals = static_cast<std::size_t>(power);
  const bool has_point = text.size() > decimals && text[text.size() - decimals - 1] == '.';
  const std::size_t whole = has_point ? text.size() - decimals - 1 : text.size();
  if (power < 0 || whole == 0 || whole + decimals > kMaxDigits) return std::nullopt;
  std::uint64_t value = 0;
  if (!append_digits(text.substr(0, whole), value)) return std::nullopt;
  if (has_point && !append_digits(text.substr(whole + 1), value)) return std::nullopt;
  for (int i = 0; !has_point && i < power; ++i) value *= 10;
  return value > kLargestNs ? std::nullopt : std::optional<std::int64_t>(value);
}

/// Returns the product only if it is so small, and so far from a half, that its error cannot change the
/// rounding.
std::optional<std::int64_t> safely_multiplied(double value, int power) {
  constexpr double kLargest = 1e11;
  constexpr double kMaxDistance = 0.499;
  for (int i = 0; i < power; ++i) value *= 10;
  const double rounded = std::rint(value);
  if (power >= 0 && std::fabs(value) < kLargest && std::fabs(value - rounded) < kMaxDistance)
    return static_cast<std::int64_t>(rounded);
  return std::nullopt;
}

}  // namespace

std::optional<std::int64_t> scaled_decimal(std::string_view text, int power) {
  if (const std::optional<std::int64_t> usual = parse_usual_decimal(text, power)) return usual;
  const bool is_negative = take(text, '-');
  if (!is_negative) take(text, '+');
  const std::string_view whole = take_digits(text);
  const std::string_view fraction = take(text, '.') ? take_digits(text) : std::string_view();
  std::optional<std::int64_t> exponent = 0;
  if (!text.empty()) exponent = take(text, 'e') || take(text, 'E') ? parse_integer(text) : std::nullopt;
  if (!exponent || (whole.empty() && fraction.empty())) return std::nullopt;
  const std::optional<std::int64_t> value =
      leading_digits(whole, fraction,
                     std::ssize(whole) + power + std::clamp(*exponent, -kLargestExponent, kLargestExponent));
  return value && is_negative ? -*value : value;
}

std::int64_t scaled(double value, int power) {
  if (const std::optional<std::int64_t> product = safely_multiplied(value, power)) return *product;
  std::array<char, 32> text;
  return scaled_decimal({text.data(), std::to_chars(text.begin(), text.end(), value).ptr}, power).value_or(0);
}

double rounded_ratio(double dividend, double divisor) {
  constexpr double kScale = 1e4;
  return divisor == 0 ? 0 : std::round(dividend / divisor * kScale) / kScale;
}

std::string real_text(double value) {
  const std::string text = fmt::format("{}", value);
  return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
}

std::string duration_text(double ns) {
  constexpr auto kUnits = std::to_array<std::string_view>({"ns", "us", "ms", "s"});
  std::size_t unit = 0;
  for (; std::fabs(ns) >= 1000 && unit + 1 < kUnits.size(); ns /= 1000) ++unit;
  return fmt::format("{:.{}f} {}", ns, unit == 0 ? 0 : std::fabs(ns) < 100 ? 2 : 1, kUnits[unit]);
}

}  // namespace ascendtool::profile
