#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/io/file.h"

namespace ascendtool {

/// Walks JSON text from any place in it. Large files need three things that simdjson does not offer: starting
/// in the middle, keeping what comes before damage, and numbers as they were written. The cursor is lenient:
/// any bare word is a value, and a skipped value needs only balanced brackets and quotes.
class JsonCursor {
 public:
  /// This is thrown where the text ends early or is not JSON.
  struct Broken {
    std::size_t offset = 0;
  };

  explicit JsonCursor(std::string_view text, std::size_t offset = 0)
      : start_(text.data()), at_(start_ + offset), end_(start_ + text.size()) {}

  std::size_t offset() const { return static_cast<std::size_t>(at_ - start_); }

  /// Skips white space, and returns whether anything follows.
  bool has_more() {
    while (at_ != end_ && (*at_ == ' ' || *at_ == '\n' || *at_ == '\r' || *at_ == '\t')) ++at_;
    return at_ != end_;
  }
  bool is_at(char c) { return has_more() && *at_ == c; }
  bool take(char c) { return is_at(c) && ++at_; }
  void expect(char c) {
    if (!take(c)) fail();
  }

  /// Takes any value, and returns it as it was written.
  std::string_view raw();
  /// Takes a value. Returns a string with its escapes decoded, and any other value as it was written.
  std::string text();
  /// Takes a value. Returns none unless it is a finite number, or a string that holds one.
  std::optional<double> real();

  /// Calls `visit(key)` with the cursor at each member's value, which `visit` must take. The key keeps its
  /// escapes. A value that is not an object is skipped.
  template <class Visit>
  void for_each_member(const Visit& visit) {
    for_each_item('{', '}', [&] { visit(take_key()); });
  }
  template <class Visit>
  void for_each_element(const Visit& visit) {
    for_each_item('[', ']', visit);
  }

  /// Removes the quotes from a string that `raw` returned. Any other value stays as it is.
  static std::string_view unquoted(std::string_view raw) {
    return raw.starts_with('"') ? raw.substr(1, raw.size() - 2) : raw;
  }

 private:
  static constexpr std::array<bool, 256> byte_set(std::string_view bytes) {
    std::array<bool, 256> set{};
    for (const char c : bytes) set[static_cast<unsigned char>(c)] = true;
    return set;
  }

  template <class Visit>
  void for_each_item(char open, char close, const Visit& visit) {
    if (!take(open)) {
      raw();
    } else if (!take(close)) {
      do {
        visit();
      } while (take(','));
      expect(close);
    }
  }

  /// Takes a key and the colon after it.
  std::string_view take_key();
  std::string_view take_string();
  std::string_view take_any_string();
  void skip_container();
  [[noreturn]] void fail() const { throw Broken{offset()}; }

  const char* start_;
  const char* at_;
  const char* end_;
};

// The import of a trace spends most of its time in the next four functions, so they are inline.

// Most strings are short and have no escape. For them, this loop is faster than a call of memchr.
inline std::string_view JsonCursor::take_string() {
  constexpr std::ptrdiff_t kWordBytes = sizeof(std::uint64_t);
  // The lowest bit that is set in the result lies in the first byte that equals `c`.
  const auto first_of = [](unsigned char c, std::uint64_t bytes) {
    constexpr std::uint64_t kOnes = 0x0101010101010101;
    const std::uint64_t differences = bytes ^ (kOnes * c);
    return (differences - kOnes) & ~differences & (kOnes << 7);
  };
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

inline std::string_view JsonCursor::take_key() {
  if (!is_at('"')) fail();
  const std::string_view key = take_string();
  expect(':');
  return {key.data() + 1, key.size() - 2};
}

inline void JsonCursor::skip_container() {
  static constexpr auto kNests = byte_set("{}[]\"");
  static constexpr auto kFollowsString = byte_set(",:}] \t\r\n");
  std::size_t depth = 0;
  do {
    while (at_ != end_ && !kNests[static_cast<unsigned char>(*at_)]) ++at_;
    if (at_ == end_) fail();
    if (*at_ == '"') {
      take_string();
      // After a quote that lacks its backslash, all that follows would be read inside out.
      if (at_ != end_ && !kFollowsString[static_cast<unsigned char>(*at_)]) fail();
    } else {
      depth = *at_ == '{' || *at_ == '[' ? depth + 1 : depth - 1;
      ++at_;
    }
  } while (depth > 0);
}

inline std::string_view JsonCursor::raw() {
  static constexpr auto kEndsWord = byte_set(std::string_view(",:{}[]\" \t\r\n\0", 12));
  if (!has_more()) fail();
  if (*at_ == '"') return take_string();
  const char* const first = at_;
  if (*at_ == '{' || *at_ == '[') {
    skip_container();
    return {first, at_};
  }
  while (at_ != end_ && !kEndsWord[static_cast<unsigned char>(*at_)]) ++at_;
  if (at_ == first || at_ == end_) fail();
  return {first, at_};
}

/// Decodes the escapes in the content of a JSON string. The result may point into `buffer`. If one escape
/// is invalid, as in `pkg\utils`, the writer escaped nothing, and the content is returned as it is.
std::string_view unescaped(std::string_view content, std::string& buffer);

/// Reads a whole file, and calls `read` with a cursor at its start. Throws a FileError if the file is not a
/// JSON object in UTF-8.
void read_json_file(const std::string& path, const std::function<void(JsonCursor&)>& read);

}  // namespace ascendtool
