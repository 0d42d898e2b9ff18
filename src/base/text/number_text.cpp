#include "base/text/number_text.h"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstring>

namespace ascendtool {
namespace {

constexpr int kDecimals = 6;
constexpr std::uint64_t kScale = 1'000'000;
/// For a value below this, the rounding error of multiplying by kScale is less than kTieMargin.
constexpr double kLargestQuickValue = 1e6;
constexpr double kTieMargin = 1e-3;

constexpr auto kThreeDigits = [] {
  std::array<std::array<char, 3>, 1000> table{};
  for (int i = 0; i < 1000; ++i) {
    table[i] = {static_cast<char>('0' + i / 100), static_cast<char>('0' + i / 10 % 10),
                static_cast<char>('0' + i % 10)};
  }
  return table;
}();

char* write_exactly(char* out, double value) {
  if (std::isnan(value)) value = std::fabs(value);
  return std::to_chars(out, out + kMaxFixedLength, value, std::chars_format::fixed, kDecimals).ptr;
}

}  // namespace

char* write_fixed6(char* out, double value) {
  if (!(std::fabs(value) < kLargestQuickValue)) return write_exactly(out, value);
  const double scaled = std::fabs(value) * kScale;
  auto units = static_cast<std::uint64_t>(static_cast<std::int64_t>(scaled));
  const double fraction = scaled - static_cast<double>(static_cast<std::int64_t>(units));
  if (std::fabs(fraction - 0.5) < kTieMargin) return write_exactly(out, value);
  units += fraction > 0.5 ? 1 : 0;

  *out = '-';
  out += std::signbit(value) ? 1 : 0;
  out = std::to_chars(out, out + kMaxFixedLength - 1, units / kScale).ptr;
  *out = '.';
  std::memcpy(out + 1, kThreeDigits[units % kScale / 1000].data(), 3);
  std::memcpy(out + 4, kThreeDigits[units % 1000].data(), 3);
  return out + 1 + kDecimals;
}

std::string fixed6(double value) {
  std::array<char, kMaxFixedLength> text;
  return {text.data(), write_fixed6(text.data(), value)};
}

std::string brief(double value) {
  if (std::isnan(value)) return "nan";
  const bool reads_better_whole = std::fabs(value) >= 100 && std::fabs(value) < 1e6;
  return reads_better_whole ? fmt::format("{:.0f}", value) : fmt::format("{:.3g}", value);
}

std::string byte_size(std::uint64_t bytes) {
  constexpr std::string_view kPrefixes = "KMGTPE";
  constexpr double kStep = 1024;
  auto size = static_cast<double>(bytes);
  if (size < kStep) return fmt::format("{} B", bytes);
  std::size_t prefix = 0;
  for (size /= kStep; size >= kStep; size /= kStep) ++prefix;
  // A size often lies exactly between two results. This rounds it up, as the pages do.
  return fmt::format("{:.{}f} {}iB", std::nextafter(size, kStep),
                     size < 10    ? 2
                     : size < 100 ? 1
                                  : 0,
                     kPrefixes[prefix]);
}

}  // namespace ascendtool
