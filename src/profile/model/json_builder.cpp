#include "profile/model/json_builder.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace ascendtool::profile {

void JsonBuilder::append_string(std::string_view text) {
  const auto* const plain_end = std::ranges::find_if(
      text, [](char c) { return c == '"' || c == '\\' || static_cast<unsigned char>(c) < ' '; });
  text_ += '"';
  text_ += std::string_view(text.begin(), plain_end);
  for (const char c : std::string_view(plain_end, text.end())) {
    if (c == '"' || c == '\\') text_ += '\\';
    if (static_cast<unsigned char>(c) < ' ') {
      text_ += c == '\n' ? "\\n" : c == '\r' ? "\\r" : fmt::format("\\u{:04x}", static_cast<int>(c));
    } else {
      text_ += c;
    }
  }
  text_ += '"';
}

void JsonBuilder::add_json(std::string_view key, std::string_view json) {
  text_ += text_.empty() ? '{' : ',';
  append_string(key);
  text_ += ':';
  text_ += json;
}

void JsonBuilder::add(std::string_view key, std::optional<std::int64_t> number) {
  if (number) add_json(key, std::to_string(*number));
}

void JsonBuilder::add_text(std::string_view key, std::string_view text) {
  if (text.empty()) return;
  add_json(key, "");
  append_string(text);
}

void JsonBuilder::add_number_or_text(std::string_view key, std::string_view text) {
  if (const std::optional<std::int64_t> number = parse_integer(text)) return add(key, number);
  const std::optional<double> real = is_digits(text) ? std::nullopt : parse_real(text);
  if (real && std::isfinite(*real)) return add_json(key, fmt::format("{}", *real));
  add_text(key, text);
}

// A copy, so that the next object finds room.
std::string JsonBuilder::finish() {
  std::string object = text_.empty() ? "{}" : text_ += '}';
  text_.clear();
  return object;
}

}  // namespace ascendtool::profile
