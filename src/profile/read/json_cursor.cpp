#include "profile/read/json_cursor.h"

#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>

#include "base/error.h"
#include "base/io/encodings.h"
#include "base/io/file.h"
#include "base/io/text_file.h"
#include "base/text/text.h"

namespace ascendtool::profile {
namespace {

constexpr auto table_of(std::string_view letters) {
  std::array<bool, 256> table{};
  for (const char c : letters) table[static_cast<unsigned char>(c)] = true;
  return table;
}

constexpr auto kEndsWord = table_of(std::string_view(",:{}[]\" \t\r\n\0", 12));
constexpr auto kNests = table_of("{}[]\"");

constexpr std::ptrdiff_t kWordBytes = sizeof(std::uint64_t);

/// Its lowest bit that is set lies in the first of the bytes that is `c`.
constexpr std::uint64_t first_of(unsigned char c, std::uint64_t bytes) {
  constexpr std::uint64_t kOnes = 0x0101010101010101;
  const std::uint64_t differences = bytes ^ (kOnes * c);
  return (differences - kOnes) & ~differences & (kOnes << 7);
}

std::optional<char32_t> take_hex(std::string_view& rest) {
  constexpr std::size_t kDigits = 4;
  unsigned code = 0;
  if (rest.size() < kDigits ||
      std::from_chars(rest.data(), rest.data() + kDigits, code, 16).ptr != rest.data() + kDigits)
    return std::nullopt;
  rest.remove_prefix(kDigits);
  return code;
}

/// `rest` is behind a `\u`.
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

}  // namespace

// Most strings are short and have no escape, and a call of memchr takes longer than going through them.
inline std::string_view JsonCursor::take_string() {
  const char* const open = at_;
  for (const char* word = open + 1; end_ - word >= kWordBytes; word += kWordBytes) {
    const auto bytes = load_unaligned<std::uint64_t>(word);
    const std::uint64_t found = first_of('"', bytes) | first_of('\\', bytes);
    if (found == 0) continue;
    const char* const close = word + std::countr_zero(found) / 8;
    if (*close != '"') break;
    at_ = close + 1;
    return {open, at_};
  }
  return take_any_string();
}

std::string_view JsonCursor::take_key() {
  if (!is_at('"')) fail();
  const std::string_view key = take_string();
  expect(':');
  return {key.data() + 1, key.size() - 2};
}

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

void JsonCursor::pass_container() {
  std::size_t depth = 0;
  do {
    while (at_ != end_ && !kNests[static_cast<unsigned char>(*at_)]) ++at_;
    if (at_ == end_) fail();
    if (*at_ == '"') {
      take_string();
    } else {
      depth = *at_ == '{' || *at_ == '[' ? depth + 1 : depth - 1;
      ++at_;
    }
  } while (depth > 0);
}

std::string_view JsonCursor::raw() {
  if (!has_more()) fail();
  if (*at_ == '"') return take_string();
  const char* const first = at_;
  if (*at_ == '{' || *at_ == '[') {
    pass_container();
    return {first, at_};
  }
  while (at_ != end_ && !kEndsWord[static_cast<unsigned char>(*at_)]) ++at_;
  if (at_ == first || at_ == end_) fail();
  return {first, at_};
}

std::string JsonCursor::text() {
  const std::string_view value = raw();
  std::string buffer;
  return std::string(value.starts_with('"') ? unescaped(unquoted(value), buffer) : value);
}

std::optional<double> JsonCursor::real() {
  const std::string_view value = raw();
  if (value == "0" || value == "0.0") return 0;  // most numbers of the communication files
  const std::optional<double> number = parse_real(unquoted(value));
  return number && std::isfinite(*number) ? number : std::nullopt;
}

std::string_view unescaped(std::string_view content, std::string& buffer) {
  std::size_t at = content.find('\\');
  if (at == std::string_view::npos) return content;
  buffer.clear();
  for (; at != std::string_view::npos && at + 1 < content.size(); at = content.find('\\')) {
    buffer += content.substr(0, at);
    const char letter = content[at + 1];
    content.remove_prefix(at + 2);
    if (letter == 'u') {
      append_utf8(take_code_point(content), buffer);
    } else {
      const std::size_t control = std::string_view("bfnrt").find(letter);
      buffer += control == std::string_view::npos ? letter : "\b\f\n\r\t"[control];
    }
  }
  return buffer += content;
}

void read_json_file(const std::string& path, const std::function<void(JsonCursor&)>& read) {
  const std::string text = read_text_file(path);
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

}  // namespace ascendtool::profile
