#pragma once

#include <string>
#include <string_view>

namespace ascendtool {

/// The text gzipped and in base64, which a page can hold and a browser can unpack when it needs it.
std::string packed(std::string_view text);

}  // namespace ascendtool
