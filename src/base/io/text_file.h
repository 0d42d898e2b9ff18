#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// All text input is UTF-8, with or without a byte-order mark. Nothing is converted. Each reader checks the
// parts that it uses with `is_utf8`, so that other bytes in a comment or a title do not stop it.

namespace ascendtool {

/// simdjson reads this far past the end of a text, so `read_text_file` reserves this much spare capacity.
inline constexpr std::size_t kTextPadding = 64;

inline constexpr std::string_view kSaveAsUtf8 = "save it as UTF-8";

bool is_utf8(std::string_view text);

/// Throws a FileError that tells the user to save the file as UTF-8. It names `line` unless that is 0.
[[noreturn]] void fail_not_utf8(const std::string& path, std::size_t line = 0);

std::string_view without_byte_order_mark(std::string_view bytes);

/// Returns the text in the bytes of a file, without a byte-order mark. Throws a FileError for UTF-16.
std::string_view text_in_file(std::string_view bytes, const std::string& path);

/// Reads a whole file, and returns what `text_in_file` gives for it. Throws a FileError.
std::string read_text_file(const std::string& path);

}  // namespace ascendtool
