// Protobuf's text format, as its libraries print it and as people edit it.

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "base/error.h"
#include "base/text/text.h"
#include "model/encoding/message_reader.h"

namespace ascendtool::model {
namespace {

enum class Letter : std::uint8_t {
  kForeign,  ///< only in strings and comments: in a field's name it would hide the field
  kWord,
  kBlank,
  kMark
};

/// Indents text that was copied from a web page.
constexpr std::string_view kNoBreakSpace = "\xC2\xA0";

/// Colons, commas and semicolons are optional in most places, and tell nothing where they are not.
constexpr auto kLetters = [] {
  std::array<Letter, 256> letters{};
  for (unsigned char c = '!'; c <= '~'; ++c)
    letters[c] = c == '<' || c == '>' ? Letter::kForeign : Letter::kWord;
  for (const char c : std::string_view(" \t\r\n\f\v:,;"))
    letters[static_cast<unsigned char>(c)] = Letter::kBlank;
  for (const char c : std::string_view("{}[]\"'#")) letters[static_cast<unsigned char>(c)] = Letter::kMark;
  return letters;
}();

Letter letter_of(char c) { return kLetters[static_cast<unsigned char>(c)]; }
bool is_quote(char c) { return c == '"' || c == '\''; }

/// Takes the escape that starts `rest`, which is just behind its backslash.
char take_escape(std::string_view& rest) {
  const bool is_hex = rest.front() == 'x' || rest.front() == 'X';
  const std::string_view digits = is_hex ? rest.substr(1, 2) : rest.substr(0, 3);
  unsigned code = 0;
  const auto [end, error] =
      std::from_chars(digits.data(), digits.data() + digits.size(), code, is_hex ? 16 : 8);
  if (error == std::errc()) {
    rest.remove_prefix(static_cast<std::size_t>(end - rest.data()));
    return static_cast<char>(code);
  }
  const char letter = rest.front();
  rest.remove_prefix(1);
  const std::size_t control = std::string_view("abfnrtv").find(letter);
  return control == std::string_view::npos ? letter : "\a\b\f\n\r\t\v"[control];
}

void append_unescaped(std::string_view rest, std::string& out) {
  for (std::size_t at = rest.find('\\'); at != std::string_view::npos; at = rest.find('\\')) {
    out += rest.substr(0, at);
    rest.remove_prefix(at + 1);
    out += take_escape(rest);
  }
  out += rest;
}

class TextReader final : public MessageReader {
 public:
  TextReader(std::string_view text, std::string path)
      : MessageReader(std::move(path)), text_(text), open_(1) {}

  std::unique_ptr<MessageReader> fork() const override { return std::make_unique<TextReader>(*this); }

  bool enter() override {
    check(open_.size() + 1, kNesting);
    if (peek() != '{') fail_here("expected `{`");
    ++at_;
    untaken_ = false;
    open_.emplace_back();
    return true;
  }

  bool next() override {
    if (std::exchange(untaken_, false)) skip_value();
    Level& level = open_.back();
    while (!level.in_list || peek() == ']') {
      if (std::exchange(level.in_list, false)) ++at_;
      if (take_end_of_message()) {
        open_.pop_back();
        return false;
      }
      level.name = take_word();
      if (peek() != '[') break;
      ++at_;
      level.in_list = true;
    }
    set_field(level.name);
    untaken_ = true;
    return true;
  }

  std::optional<std::string_view> text() override {
    if (!untaken_ || peek() == '{') return std::nullopt;
    untaken_ = false;
    if (!is_quote(peek())) return take_word();
    unescaped_.clear();
    do {
      append_unescaped(take_string(), unescaped_);
    } while (continues_string());
    return unescaped_;
  }

  std::optional<std::int64_t> integer() override {
    if (!untaken_ || letter_of(peek()) != Letter::kWord) return std::nullopt;
    const std::size_t start = at_;
    const std::string_view word = take_word();
    std::optional<std::int64_t> number = parse_integer(word);
    if (word == "true" || word == "True") number = 1;
    if (word == "false" || word == "False") number = 0;
    untaken_ = !number;
    if (untaken_) at_ = start;
    return number;
  }

 private:
  struct Level {
    std::string_view name;
    bool in_list = false;  ///< `dim: [1, 2]`
  };

  /// Returns false at the end of the text.
  bool skip_blanks() {
    for (; at_ < text_.size(); ++at_) {
      if (letter_of(text_[at_]) == Letter::kBlank) continue;
      if (text_[at_] == '#') {
        at_ = std::min(text_.find_first_of("\r\n", at_), text_.size() - 1);
      } else if (text_.substr(at_).starts_with(kNoBreakSpace)) {
        ++at_;
      } else {
        return true;
      }
    }
    return false;
  }

  /// The next character that matters, where there has to be one.
  char peek() {
    if (!skip_blanks()) fail_truncated();
    return text_[at_];
  }

  bool take_end_of_message() {
    if (open_.size() == 1) return !skip_blanks();
    if (peek() != '}') return false;
    ++at_;
    return true;
  }

  std::string_view take_word() {
    if (letter_of(peek()) != Letter::kWord) fail_unexpected();
    const std::size_t start = at_;
    while (at_ < text_.size() && letter_of(text_[at_]) == Letter::kWord) ++at_;
    return text_.substr(start, at_ - start);
  }

  /// As written, without its quotes.
  std::string_view take_string() {
    const char quote = text_[at_];
    const std::size_t start = ++at_;
    for (; at_ < text_.size() && text_[at_] != quote; ++at_) {
      if (text_[at_] == '\n') fail_here("a string is not closed");
      if (text_[at_] == '\\') ++at_;
    }
    if (at_ >= text_.size()) fail_truncated();
    return text_.substr(start, at_++ - start);
  }

  /// Adjacent strings are one, but in a list our blanks hide the commas between them.
  bool continues_string() { return !open_.back().in_list && skip_blanks() && is_quote(text_[at_]); }

  void skip_value() {
    std::size_t depth = 0;
    do {
      const char c = peek();
      if (is_quote(c)) {
        take_string();
      } else if (c == '{' || (depth > 0 && letter_of(c) == Letter::kMark)) {
        depth += c == '{' ? 1 : 0;
        depth -= c == '}' ? 1 : 0;
        ++at_;
      } else {
        take_word();
      }
    } while (depth > 0 || continues_string());
  }

  [[noreturn]] void fail_truncated() const {
    throw FileError(path(), "is truncated: the text ends inside a block; was it copied whole?");
  }

  [[noreturn]] void fail_unexpected() const {
    const std::string_view rest = text_.substr(at_);
    fail_here(fmt::format("unexpected `{}`",
                          printable(rest.substr(0, std::max<std::size_t>(utf8_length(rest), 1)))));
  }

  [[noreturn]] void fail_here(std::string_view cause) const {
    fail_file(path(), "line {}: is not valid protobuf text: {}",
              1 + std::ranges::count(text_.substr(0, at_), '\n'), cause);
  }

  std::string_view text_;
  std::size_t at_ = 0;
  std::vector<Level> open_;
  bool untaken_ = false;
  std::string unescaped_;
};

}  // namespace

std::unique_ptr<MessageReader> make_text_reader(std::string_view text, const std::string& path) {
  return std::make_unique<TextReader>(text, path);
}

}  // namespace ascendtool::model
