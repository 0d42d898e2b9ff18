// This reads protobuf's text format, as its libraries print it and as people edit it.

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "base/error.h"
#include "base/io/text_file.h"
#include "base/text/text.h"
#include "model/encoding/message_reader.h"

namespace ascendtool::model {
namespace {

enum class CharClass : std::uint8_t {
  kOther,  ///< allowed only in strings and comments, because it would make a field's name unknown
  kWord,
  kBlank,
  kPunctuation
};

/// Colons, commas and semicolons count as blanks. They are optional in most places, and carry no information
/// elsewhere.
constexpr auto kCharClasses = [] {
  std::array<CharClass, 256> letters{};
  for (unsigned char c = '!'; c <= '~'; ++c)
    letters[c] = c == '<' || c == '>' ? CharClass::kOther : CharClass::kWord;
  for (const char c : std::string_view(" \t\r\n\f\v:,;"))
    letters[static_cast<unsigned char>(c)] = CharClass::kBlank;
  for (const char c : std::string_view("{}[]\"'#"))
    letters[static_cast<unsigned char>(c)] = CharClass::kPunctuation;
  return letters;
}();

CharClass class_of(char c) { return kCharClasses[static_cast<unsigned char>(c)]; }
bool is_quote(char c) { return c == '"' || c == '\''; }

/// Takes the escape sequence at the start of `rest`, which begins just after the backslash.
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
      : MessageReader(std::move(path)), text_(text), is_all_utf8_(is_utf8(text)), open_(1) {}

  std::unique_ptr<MessageReader> fork() const override { return std::make_unique<TextReader>(*this); }

  bool enter() override {
    check(open_.size() + 1, kNesting);
    if (peek() != '{') fail_here("expected `{`");
    ++at_;
    is_value_unread_ = false;
    open_.emplace_back();
    return true;
  }

  bool next() override {
    if (std::exchange(is_value_unread_, false)) skip_value();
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
    is_value_unread_ = true;
    return true;
  }

  std::optional<std::string_view> text() override {
    if (!is_value_unread_ || peek() == '{') return std::nullopt;
    is_value_unread_ = false;
    if (!is_quote(peek())) return take_word();
    unescaped_.clear();
    do {
      const std::string_view written = take_string();
      if (!is_all_utf8_ && !is_utf8(written)) fail_not_utf8(path(), line());
      append_unescaped(written, unescaped_);
    } while (continues_string());
    return unescaped_;
  }

  std::optional<std::int64_t> integer() override {
    if (!is_value_unread_ || class_of(peek()) != CharClass::kWord) return std::nullopt;
    const std::size_t start = at_;
    const std::string_view word = take_word();
    std::optional<std::int64_t> number = parse_integer(word);
    if (word == "true" || word == "True") number = 1;
    if (word == "false" || word == "False") number = 0;
    is_value_unread_ = !number;
    if (is_value_unread_) at_ = start;
    return number;
  }

 private:
  struct Level {
    std::string_view name;
    bool in_list = false;  ///< true inside a list such as `dim: [1, 2]`
  };

  /// Returns false at the end of the text.
  bool skip_blanks() {
    for (; at_ < text_.size(); ++at_) {
      if (class_of(text_[at_]) == CharClass::kBlank) continue;
      if (text_[at_] != '#') return true;
      at_ = std::min(text_.find_first_of("\r\n", at_), text_.size() - 1);
    }
    return false;
  }

  /// Returns the next character that is not blank. Throws a FileError if there is none.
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
    if (class_of(peek()) != CharClass::kWord) fail_unexpected();
    const std::size_t start = at_;
    while (at_ < text_.size() && class_of(text_[at_]) == CharClass::kWord) ++at_;
    return text_.substr(start, at_ - start);
  }

  /// Returns the string as it was written, without its quotes.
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

  /// Adjacent strings are joined into one. That is not done in a list, because the commas there count as
  /// blanks.
  bool continues_string() { return !open_.back().in_list && skip_blanks() && is_quote(text_[at_]); }

  void skip_value() {
    std::size_t depth = 0;
    do {
      const char c = peek();
      if (is_quote(c)) {
        take_string();
      } else if (c == '{' || (depth > 0 && class_of(c) == CharClass::kPunctuation)) {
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
    fail_here(fmt::format(
        "unexpected `{}`{}", printable(rest.substr(0, std::max<std::size_t>(utf8_length(rest), 1))),
        rest.starts_with("\u00A0") ? ", a no-break space; replace it with a plain one" : ""));
  }

  [[noreturn]] void fail_here(std::string_view cause) const {
    fail_file(path(), "line {}: is not valid protobuf text: {}{}", line(), cause,
              is_all_utf8_ ? "" : fmt::format("; {}", kSaveAsUtf8));
  }

  std::size_t line() const { return 1 + std::ranges::count(text_.substr(0, at_), '\n'); }

  std::string_view text_;
  bool is_all_utf8_;
  std::size_t at_ = 0;
  std::vector<Level> open_;
  bool is_value_unread_ = false;
  std::string unescaped_;
};

}  // namespace

std::unique_ptr<MessageReader> make_text_reader(std::string_view text, const std::string& path) {
  return std::make_unique<TextReader>(text, path);
}

}  // namespace ascendtool::model
