#pragma once

#include <string>
#include <string_view>

namespace ascendtool {

/// Escapes the text for an HTML or XML element, or for an attribute in double quotes. Bytes that are not
/// UTF-8 are replaced, as they are in our JSON.
std::string escape_markup(std::string_view text);

}  // namespace ascendtool
