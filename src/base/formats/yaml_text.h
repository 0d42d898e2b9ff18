#pragma once

#include <string>
#include <string_view>

// What is done to a YAML file before yaml-cpp builds its nodes.

namespace ascendtool {

/// With plain line ends, and spaces for the no-break spaces that text from a web page has. Throws a
/// FileError.
std::string read_yaml_text(const std::string& path);

/// " (line 3 is indented with a tab; use spaces)" for the first character that looks like syntax and is none.
/// Empty if there is no such character.
std::string yaml_typing_hint(std::string_view text);

/// Throws a FileError if the text is too deep, or too large once its aliases are spelt out. So whoever walks
/// the nodes may recurse, and will end. Throws yaml-cpp's exceptions too.
void check_yaml_limits(const std::string& text, const std::string& path);

}  // namespace ascendtool
