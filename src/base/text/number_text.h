#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace ascendtool {

/// This is enough room for any double with six decimals.
inline constexpr std::size_t kMaxFixedLength = 320;

/// Writes what printf's "%.6f" would, but several times faster, and writes `nan` without a sign. Returns the
/// end of the text.
char* write_fixed6(char* out, double value);
std::string fixed6(double value);

/// Returns three significant digits, for people to read: 0.000412, 0.53, 1.2e-07, inf.
std::string brief(double value);

/// Returns a text such as "512 B", "1.50 KiB" or "37.5 MiB".
std::string byte_size(std::uint64_t bytes);

}  // namespace ascendtool
