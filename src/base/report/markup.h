#pragma once

#include <string>
#include <string_view>

namespace ascendtool {

/// As the text of an HTML or XML element, or of an attribute in double quotes. Bytes that are not UTF-8 are
/// replaced as in our JSON.
std::string escape_markup(std::string_view text);

}  // namespace ascendtool
