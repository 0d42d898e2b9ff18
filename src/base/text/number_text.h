#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace ascendtool {

/// Room for any double with six decimals.
inline constexpr std::size_t kMaxFixedLength = 320;

/// Writes what printf's "%.6f" would, several times faster, and `nan` without a sign. Returns the end.
char* write_fixed6(char* out, double value);
std::string fixed6(double value);

/// Three significant digits, for people: 0.000412, 0.53, 1.2e-07, inf.
std::string brief(double value);

/// "512 B", "1.50 KiB", "37.5 MiB"
std::string byte_size(std::uint64_t bytes);

}  // namespace ascendtool
