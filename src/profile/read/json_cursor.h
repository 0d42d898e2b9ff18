#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace ascendtool::profile {

/// Walks JSON text from any place in it. The profiler's files need three things that simdjson does not give:
/// a start in the middle, all that comes before a break, and numbers as they were written. It is lenient: any
/// bare word is a value, and what is skipped need only have balanced brackets.
class JsonCursor {
 public:
  /// Thrown where the text ends early or is no JSON.
  struct Broken {
    std::size_t offset = 0;
  };

  explicit JsonCursor(std::string_view text, std::size_t offset = 0)
      : start_(text.data()), at_(start_ + offset), end_(start_ + text.size()) {}

  std::size_t offset() const { return static_cast<std::size_t>(at_ - start_); }

  /// Passes white space. Returns whether anything follows.
  bool has_more() {
    while (at_ != end_ && (*at_ == ' ' || *at_ == '\n' || *at_ == '\r' || *at_ == '\t')) ++at_;
    return at_ != end_;
  }
  bool is_at(char c) { return has_more() && *at_ == c; }
  bool take(char c) { return is_at(c) && ++at_; }
  void expect(char c) {
    if (!take(c)) fail();
  }

  /// Any value, as written.
  std::string_view raw();
  /// A string without its escapes, or another value as written.
  std::string text();
  /// Of a number, or of a string that holds one. None for any other value, and unless it is finite.
  std::optional<double> real();

  /// Calls `visit(key)` at each member's value, which it must take. The key keeps its escapes. A value that
  /// is no object is passed.
  template <class Visit>
  void for_each_member(const Visit& visit) {
    for_each_item('{', '}', [&] { visit(take_key()); });
  }
  template <class Visit>
  void for_each_element(const Visit& visit) {
    for_each_item('[', ']', visit);
  }

  /// Of a value as written: a string without its quotes, or else the value.
  static std::string_view unquoted(std::string_view raw) {
    return raw.starts_with('"') ? raw.substr(1, raw.size() - 2) : raw;
  }

 private:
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

  /// With its colon.
  std::string_view take_key();
  // Only for json_cursor.cpp, which has their bodies.
  inline std::string_view take_string();
  std::string_view take_any_string();
  void pass_container();
  [[noreturn]] void fail() const { throw Broken{offset()}; }

  const char* start_;
  const char* at_;
  const char* end_;
};

/// The content of a JSON string without its escapes. The result may lie in `buffer`.
std::string_view unescaped(std::string_view content, std::string& buffer);

/// Runs `read` on the whole of a file. Throws a FileError if it is no JSON object.
void read_json_file(const std::string& path, const std::function<void(JsonCursor&)>& read);

}  // namespace ascendtool::profile
