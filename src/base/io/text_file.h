#pragma once

#include <cstddef>
#include <string>

namespace ascendtool {

/// Spare capacity behind the text that `read_text_file` returns, which simdjson reads into.
inline constexpr std::size_t kTextPadding = 64;

/// A text file as UTF-8 without a byte-order mark, whether it was saved as UTF-8, UTF-16, GBK or, failing
/// those, Windows-1252. Every reader of text formats starts here. Throws a FileError.
std::string read_text_file(const std::string& path);

}  // namespace ascendtool
