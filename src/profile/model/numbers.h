#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

// The profiler writes microseconds since 1970 with three decimals. A double resolves only 250 ns at that
// size, so times are converted from their decimal text and then kept as integers.

namespace ascendtool::profile {

/// Beyond this time, in the year 2096, the sum or difference of two times could overflow.
inline constexpr std::int64_t kLargestNs = 4'000'000'000'000'000'000;

/// A time in a table may differ from the same time in the trace by this much.
inline constexpr std::int64_t kTableErrorNs = 1000;

/// Returns the number times 10^`power`, rounded half away from zero. Returns std::nullopt if the text is not
/// a number, or the result is beyond kLargestNs.
std::optional<std::int64_t> scaled_decimal(std::string_view text, int power);

/// Applies `scaled_decimal` to the shortest text that gives this double. Returns 0 if that fails.
std::int64_t scaled(double value, int power);
inline std::int64_t ns_of_us(double us) { return scaled(us, 3); }
inline std::int64_t ns_of_ms(double ms) { return scaled(ms, 6); }
/// A megabyte of communication is 10^6 bytes, while a megabyte of memory is 2^20 bytes.
inline std::int64_t bytes_of_mb(double mb) { return scaled(mb, 6); }

/// The sum stops at the limits of the type, which only damaged data reaches.
inline std::int64_t add_clamped(std::int64_t a, std::int64_t b) {
  std::int64_t sum = 0;
  if (!__builtin_add_overflow(a, b, &sum)) return sum;
  return b < 0 ? std::numeric_limits<std::int64_t>::min() : std::numeric_limits<std::int64_t>::max();
}

/// Rounds to four decimals. Returns 0 if the divisor is 0.
double rounded_ratio(double dividend, double divisor);

/// Formats the number as Python prints a float, such as "2.0" or "4e-06".
std::string real_text(double value);

/// Returns a text such as "812 ns", "4.31 us", "129.9 ms" or "2.50 s".
std::string duration_text(double ns);

}  // namespace ascendtool::profile
