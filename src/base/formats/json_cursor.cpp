#include "base/formats/json_cursor.h"

#include <charconv>
#include <cmath>
#include <cstring>

#include "base/error.h"
#include "base/io/text_file.h"
#include "base/text/text.h"

namespace ascendtool {
namespace {

std::optional<char32_t> take_hex(std::string_view& rest) {
  constexpr std::size_t kDigits = 4;
  unsigned code = 0;
  if (rest.size() < kDigits ||
      std::from_chars(rest.data(), rest.data() + kDigits, code, 16).ptr != rest.data() + kDigits)
    return std::nullopt;
  rest.remove_prefix(kDigits);
  return code;
}

/// `rest` starts just after a `\u`.
char32_t take_code_point(std::string_view& rest) {
  constexpr char32_t kReplacement = 0xFFFD;
  const char32_t first = take_hex(rest).value_or(kReplacement);
  if (first < 0xD800 || first > 0xDFFF) return first;
  std::string_view behind = rest.starts_with("\\u") ? rest.substr(2) : "";
  const char32_t second = take_hex(behind).value_or(0);
  if (first > 0xDBFF || second < 0xDC00 || second > 0xDFFF) return kReplacement;
  rest = behind;
  return 0x10000 + ((first - 0xD800) << 10) + (second - 0xDC00);
}

void append_utf8(char32_t character, std::string& text) {
  constexpr std::array<unsigned, 4> kLeads{0, 0xC0, 0xE0, 0xF0};
  const int tails = character < 0x80 ? 0 : character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
  text += static_cast<char>(kLeads[tails] | character >> (6 * tails));
  for (int tail = tails - 1; tail >= 0; --tail)
    text += static_cast<char>(0x80 | (character >> (6 * tail) & 0x3F));
}

}  // namespace

std::string_view JsonCursor::take_any_string() {
  const char* const open = at_;
  for (;;) {
    const void* const quote = std::memchr(at_ + 1, '"', static_cast<std::size_t>(end_ - at_ - 1));
    at_ = quote == nullptr ? end_ : static_cast<const char*>(quote);
    if (quote == nullptr) fail();
    const char* escapes = at_;
    while (escapes[-1] == '\\') --escapes;
    if ((at_ - escapes) % 2 == 0) return {open, ++at_};
  }
}

std::string JsonCursor::text() {
  const std::string_view value = raw();
  std::string buffer;
  return std::string(value.starts_with('"') ? unescaped(unquoted(value), buffer) : value);
}

std::optional<double> JsonCursor::real() {
  const std::string_view value = raw();
  // Most numbers in a profile's communication files are zero.
  if (value == "0" || value == "0.0") return 0;
  const std::optional<double> number = parse_real(unquoted(value));
  return number && std::isfinite(*number) ? number : std::nullopt;
}

std::string_view unescaped(std::string_view content, std::string& buffer) {
  constexpr std::string_view kLetters = "bfnrt\"\\/";
  constexpr std::string_view kCharacters = "\b\f\n\r\t\"\\/";
  std::size_t at = content.find('\\');
  if (at == std::string_view::npos) return content;
  buffer.clear();
  std::string_view rest = content;
  for (; at != std::string_view::npos && at + 1 < rest.size(); at = rest.find('\\')) {
    buffer += rest.substr(0, at);
    const char letter = rest[at + 1];
    rest.remove_prefix(at + 2);
    if (std::string_view digits = rest; letter == 'u' && take_hex(digits)) {
      append_utf8(take_code_point(rest), buffer);
    } else if (const std::size_t known = kLetters.find(letter); known != std::string_view::npos) {
      buffer += kCharacters[known];
    } else {
      return content;
    }
  }
  return buffer += rest;
}

void read_json_file(const std::string& path, const std::function<void(JsonCursor&)>& read) {
  const std::string text = read_text_file(path);
  if (!is_utf8(text)) fail_not_utf8(path);
  JsonCursor cursor(text);
  if (!cursor.is_at('{')) throw FileError(path, cursor.has_more() ? "is no JSON object" : "is empty");
  try {
    read(cursor);
    if (cursor.has_more()) throw JsonCursor::Broken{cursor.offset()};
  } catch (const JsonCursor::Broken& broken) {
    if (broken.offset == text.size())
      throw FileError(path, "ends too early; is it still being written, or was it cut?");
    fail_file(path, "is not valid JSON at byte {}", broken.offset);
  }
}

}  // namespace ascendtool
