#include "base/report/markup.h"

#include <algorithm>

#include "base/report/json_text.h"

namespace ascendtool {

std::string escape_markup(std::string_view text) {
  const bool is_ascii =
      std::ranges::all_of(text, [](char c) { return static_cast<unsigned char>(c) < 0x80; });
  std::string result;
  for (const char c : is_ascii ? std::string(text) : Json::parse(page_json(text)).get<std::string>()) {
    switch (c) {
      case '&': result += "&amp;"; break;
      case '<': result += "&lt;"; break;
      case '>': result += "&gt;"; break;
      case '"': result += "&quot;"; break;
      default: result += c;
    }
  }
  return result;
}

}  // namespace ascendtool
