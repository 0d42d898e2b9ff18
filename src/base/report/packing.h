#pragma once

#include <string>
#include <string_view>

namespace ascendtool {

/// Returns the text gzipped and in base64. A page can hold that, and the browser unpacks it when it is
/// needed.
std::string packed(std::string_view text);

}  // namespace ascendtool
