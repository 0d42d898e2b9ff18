#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ascendtool {

/// Changes only ASCII letters, whatever the locale.
inline char lower_letter(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

inline std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = lower_letter(c);
  return lower;
}

/// Keeps empty parts, so the result is never empty.
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(std::span<const std::string> parts, std::string_view separator);
std::string_view trim(std::string_view text);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

bool contains(std::string_view text, std::string_view part);
bool equal_ignoring_case(std::string_view a, std::string_view b);
bool is_digits(std::string_view text);

/// These two parse the whole text as a number. White space around it is allowed.
std::optional<std::int64_t> parse_integer(std::string_view text);
std::optional<double> parse_real(std::string_view text);

/// Compares runs of digits as numbers, so `layer9` comes before `layer10`.
bool natural_less(std::string_view a, std::string_view b);

/// Returns "; did you mean X?" for the candidate that is nearest to a mistyped word. Returns an empty string
/// if none is near.
std::string suggest_nearest(std::string_view word, std::span<const std::string> candidates);

/// Returns a text such as "a, b, c and 7 more", or "none".
std::string list_first(std::span<const std::string> items, std::size_t most);

/// Returns a text such as "1 tensor" or "2 tensors".
std::string count_of(std::size_t count, std::string_view noun);

/// Returns the number of bytes in the UTF-8 character that starts `text`, or 0 if it is malformed.
std::size_t utf8_length(std::string_view text);

/// Replaces control codes and malformed UTF-8 with `?`, so that the text is safe for a terminal or for XML.
std::string printable(std::string_view text);

}  // namespace ascendtool
