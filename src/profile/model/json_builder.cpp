#include "profile/model/json_builder.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text/text.h"

namespace ascendtool::profile {
namespace {

constexpr auto kNeedsEscape = [] {
  std::array<bool, 256> table{};
  std::fill_n(table.begin(), ' ', true);
  table['"'] = table['\\'] = true;
  return table;
}();

void append_escape(char c, std::string& out) {
  out += '\\';
  if (c == '"' || c == '\\') {
    out += c;
  } else if (c == '\n' || c == '\r') {
    out += c == '\n' ? 'n' : 'r';
  } else {
    out += fmt::format("u{:04x}", static_cast<int>(c));
  }
}

}  // namespace

void JsonBuilder::append_string(std::string_view text) {
  text_ += '"';
  for (;;) {
    const auto* const special = std::ranges::find_if(text, [](unsigned char c) { return kNeedsEscape[c]; });
    text_.append(text.data(), special - text.begin());
    if (special == text.end()) break;
    append_escape(*special, text_);
    text = {special + 1, text.end()};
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

// This returns a copy, so that the buffer keeps its capacity for the next object.
std::string JsonBuilder::finish() {
  std::string object = text_.empty() ? "{}" : text_ += '}';
  text_.clear();
  return object;
}

}  // namespace ascendtool::profile
