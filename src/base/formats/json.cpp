#include "base/formats/json.h"

#include <algorithm>
#include <cmath>
#include <new>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/text/text.h"

namespace ascendtool {
namespace {

constexpr std::string_view kTooDeep = "it is nested deeper than the limit of 1024 levels";

/// What people type into JSON that other languages allow. `rest` starts at the fault.
std::string_view slip_at(std::string_view before, std::string_view rest) {
  const auto starts_with_one_of = [&](std::initializer_list<std::string_view> signs) {
    return std::ranges::any_of(signs, [&](std::string_view sign) { return rest.starts_with(sign); });
  };
  if (trim(before).ends_with(',') && starts_with_one_of({"]", "}"}))
    return "; remove the comma before the bracket";
  if (starts_with_one_of({"//", "/*", "#"})) return "; JSON has no comments";
  if (starts_with_one_of({"'", "“", "”", "‘"})) return "; use straight double quotes";
  if (starts_with_one_of({"：", "，", "\u3000", "\u00A0"})) return "; use plain punctuation and spaces";
  if (starts_with_one_of({"True", "False", "None"})) return "; write true, false and null";
  return "";
}

/// simdjson does not say where a text goes wrong, and refuses an integer beyond 64 bits. The slower parser
/// does the one and not the other, and is needed only then. Returns the text as simdjson will take it.
std::string rewrite_or_fail(const std::string& text, simdjson::error_code error, const std::string& path,
                            std::size_t first_line) {
  const auto refuse = [&](std::string_view fault) {
    return FileError(path, fmt::format("is not valid JSON: {}", fault));
  };
  if (error == simdjson::MEMALLOC) throw std::bad_alloc();
  if (error == simdjson::EMPTY) throw refuse("it is empty");
  const auto limit_depth = [&](int depth, auto, const auto&) {
    if (depth > static_cast<int>(simdjson::DEFAULT_MAX_DEPTH)) throw refuse(kTooDeep);
    return true;
  };
  const auto keep_nothing = [](int, auto, const auto&) { return false; };
  if (error == simdjson::DEPTH_ERROR) throw refuse(kTooDeep);
  try {
    if (error == simdjson::NUMBER_ERROR) return nlohmann::ordered_json::parse(text, limit_depth).dump();
    [[maybe_unused]] const auto discarded = nlohmann::ordered_json::parse(text, keep_nothing);
  } catch (const nlohmann::json::parse_error& fault) {
    if (fault.byte > text.size()) throw refuse("it ends too early; was it truncated in copying?");
    const std::string_view before = std::string_view(text).substr(0, fault.byte - 1);
    throw refuse(fmt::format("unexpected text on line {}{}",
                             first_line + static_cast<std::size_t>(std::ranges::count(before, '\n')),
                             slip_at(before, std::string_view(text).substr(before.size()))));
  } catch (const nlohmann::json::exception&) {
    throw refuse("it holds a number that is out of range");
  }
  throw refuse(simdjson::error_message(error));
}

}  // namespace

JsonValue JsonValue::operator[](std::string_view key) const {
  simdjson::dom::element member;
  if (!element_ || element_->at_key(key).get(member) != simdjson::SUCCESS) return {};
  return JsonValue(member);
}

std::vector<JsonValue> JsonValue::items() const {
  simdjson::dom::array array;
  if (!element_ || element_->get(array) != simdjson::SUCCESS) return {};
  std::vector<JsonValue> values;
  values.reserve(array.size());
  for (const simdjson::dom::element item : array) values.emplace_back(item);
  return values;
}

JsonElements JsonValue::elements() const {
  simdjson::dom::array array;
  return element_ && element_->get(array) == simdjson::SUCCESS ? JsonElements(array) : JsonElements();
}

JsonMembers JsonValue::members() const {
  simdjson::dom::object object;
  return element_ && element_->get(object) == simdjson::SUCCESS ? JsonMembers(object) : JsonMembers();
}

std::optional<std::string_view> JsonValue::text() const {
  std::string_view value;
  if (!element_ || element_->get(value) != simdjson::SUCCESS) return std::nullopt;
  return value;
}

std::optional<std::int64_t> JsonValue::integer() const {
  if (!element_) return std::nullopt;
  if (std::int64_t number = 0; element_->get(number) == simdjson::SUCCESS) return number;
  // Beyond this a double no longer tells which integer was meant.
  constexpr double kMostExact = 0x1p53;
  if (const auto number = real();
      number && std::trunc(*number) == *number && std::fabs(*number) <= kMostExact)
    return static_cast<std::int64_t>(*number);
  if (bool flag = false; element_->get(flag) == simdjson::SUCCESS) return flag ? 1 : 0;
  const std::optional<std::string_view> digits = text();
  return digits ? parse_integer(*digits) : std::nullopt;
}

std::optional<double> JsonValue::real() const {
  double number = 0;
  if (!element_ || element_->get(number) != simdjson::SUCCESS) return std::nullopt;
  return number;
}

std::string JsonValue::compact() const { return element_ ? simdjson::minify(*element_) : "null"; }

JsonDocument::JsonDocument(const std::string& text, const std::string& path, std::size_t first_line) {
  simdjson::dom::parser parser;
  simdjson::error_code error = parser.parse_into_document(document_, text).error();
  if (error == simdjson::SUCCESS) return;
  const std::string rewritten = rewrite_or_fail(text, error, path, first_line);
  error = parser.parse_into_document(document_, rewritten).error();
  if (error != simdjson::SUCCESS) fail_file(path, "is not valid JSON: {}", simdjson::error_message(error));
}

}  // namespace ascendtool
