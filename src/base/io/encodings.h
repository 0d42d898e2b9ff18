#pragma once

#include <bit>
#include <optional>
#include <string>
#include <string_view>

// From the encodings that editors and spreadsheets save in to UTF-8. iconv would load its converters from the
// system, which a static binary cannot do. Each gives nothing for bytes that are not in its encoding.

namespace ascendtool {

inline constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";

void append_utf8(char32_t character, std::string& text);

/// For UTF-8 that was cut inside a character, or has a few stray bytes. Each of those becomes U+FFFD.
std::optional<std::string> from_damaged_utf8(std::string_view bytes);
std::optional<std::string> from_utf16(std::string_view bytes, std::endian order);
/// GBK and GB2312 are parts of it.
std::optional<std::string> from_gb18030(std::string_view bytes);
std::string from_windows_1252(std::string_view bytes);

}  // namespace ascendtool
