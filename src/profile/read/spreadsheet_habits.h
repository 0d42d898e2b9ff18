#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

// What a profiler's CSV gains on its way through a spreadsheet, and would be taken for data.

namespace ascendtool::profile {

/// With ASCII for the full-width forms, U+FF01 to U+FF5E, that a Chinese keyboard types.
std::string narrowed(std::string_view text);

/// A row of sums or means would count everything twice. Operators bear such names too, so the row must also
/// be the last, or mostly empty. `width` is that of the header.
bool is_row_of_totals(std::span<const std::string_view> cells, std::size_t width, bool is_last);

/// The sign of "2,197" or "2.197", which may be two thousand as well as two. 0 for any other text.
char ambiguous_sign(std::string_view cell);

/// Whether the file's other numbers show that `sign` starts their decimals. Where they show nothing, it must
/// be the sign that goes with the file's separator. Throws a FileError.
bool is_decimal_sign(char sign, const std::string& path);

}  // namespace ascendtool::profile
