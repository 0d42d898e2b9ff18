#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ascendtool {

/// Keeps empty parts, so the result is never empty.
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(std::span<const std::string> parts, std::string_view separator);
std::string_view trim(std::string_view text);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

bool contains(std::string_view text, std::string_view part);
bool equal_ignoring_case(std::string_view a, std::string_view b);
bool is_digits(std::string_view text);

/// The whole text as a number, with white space around it allowed.
std::optional<std::int64_t> parse_integer(std::string_view text);
std::optional<double> parse_real(std::string_view text);

/// Orders runs of digits as numbers: `layer9` before `layer10`.
bool natural_less(std::string_view a, std::string_view b);

/// "; did you mean X?" for the candidate nearest to a mistyped word, or nothing if none is near.
std::string suggest_nearest(std::string_view word, std::span<const std::string> candidates);

/// "a, b, c and 7 more", or "none".
std::string list_first(std::span<const std::string> items, std::size_t most);

/// "1 tensor", "2 tensors".
std::string count_of(std::size_t count, std::string_view noun);

/// The bytes in the UTF-8 character that starts `text`; 0 if it is malformed.
std::size_t utf8_length(std::string_view text);

/// Safe for a terminal or XML: control codes and malformed UTF-8 become `?`.
std::string printable(std::string_view text);

}  // namespace ascendtool
