#include "profile/viewer/server/api/request.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/text/text.h"
#include "profile/model/numbers.h"

namespace ascendtool::profile::viewer {
namespace {

constexpr std::size_t kDeepestNesting = 16;
constexpr int kMaxMembers = 100;

/// Copying and printing JSON are recursive, and an object takes quadratic time in its members. The parser's
/// callback could check both limits, but with it a list takes quadratic time.
void check_shape(std::string_view text) {
  std::vector<int> members{0};  // the count so far at each depth
  bool is_quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\\') ++i;
    if (c == '"') is_quoted = !is_quoted;
    if (is_quoted) continue;
    if (c == '[' || c == '{') members.push_back(0);
    if ((c == ']' || c == '}') && members.size() > 1) members.pop_back();
    if (members.size() > 1 + kDeepestNesting)
      throw BadRequest(fmt::format("the request is nested more than {} deep", kDeepestNesting));
    if (c == ':' && ++members.back() > kMaxMembers)
      throw BadRequest(fmt::format("an object of the request has more than {} members", kMaxMembers));
  }
}

Json parsed(std::string_view text) {
  try {
    return Json::parse(text);
  } catch (const Json::parse_error& error) {
    throw BadRequest(fmt::format("the request stops being JSON in UTF-8 at byte {}", error.byte));
  } catch (const Json::out_of_range&) {
    throw BadRequest("the request has a number that is too large");
  }
}

}  // namespace

Json parse_request(std::string_view text) {
  check_shape(text);
  Json json = text.empty() ? Json::object() : parsed(text);
  if (!json.is_object()) throw BadRequest("the request is no JSON object");
  return json;
}

Field Field::operator[](const std::string& key) const {
  static const Json kNothing;
  if (!json_->is_object()) reject("an object");
  const auto found = json_->find(key);
  return Field(found == json_->end() ? kNothing : *found, name_.empty() ? key : name_ + "." + key);
}

std::int64_t Field::integer(std::int64_t min, std::int64_t max) const {
  const bool fits = json_->is_number_integer() &&
                    (!json_->is_number_unsigned() || json_->get<std::uint64_t>() <= INT64_MAX);
  if (!fits) reject("a whole number");
  const auto value = json_->get<std::int64_t>();
  if (value < min || value > max)
    reject(max == INT64_MAX ? fmt::format("{} or more", min) : fmt::format("from {} to {}", min, max));
  return value;
}

std::int64_t Field::time_ns(bool rounds_up) const {
  constexpr auto kLargest = static_cast<double>(kLargestNs);
  if (!json_->is_number()) reject("a number");
  const auto value = json_->get<double>();
  if (json_->is_number_integer() && std::abs(value) < kLargest) return json_->get<std::int64_t>();
  return static_cast<std::int64_t>(
      std::clamp(rounds_up ? std::ceil(value) : std::floor(value), -kLargest, kLargest));
}

std::int64_t Field::raw_ns() const {
  const std::optional<std::int64_t> value = json_->is_string() ? parse_integer(text()) : std::nullopt;
  if (!value || *value < -kLargestNs || *value > kLargestNs) reject("the digits of a moment, in a string");
  return *value;
}

double Field::positive_real() const {
  if (!json_->is_number() || json_->get<double>() <= 0) reject("a number above 0");
  return json_->get<double>();
}

std::string Field::text() const {
  if (!json_->is_string()) reject("a string");
  return json_->get<std::string>();
}

bool Field::flag() const {
  if (*this && !json_->is_boolean()) reject("true or false");
  return *this && json_->get<bool>();
}

std::size_t Field::choice(std::span<const std::string_view> words) const {
  const auto found = json_->is_string() ? std::ranges::find(words, text()) : words.end();
  if (found == words.end()) reject(fmt::format("one of {}", fmt::join(words, ", ")));
  return found - words.begin();
}

std::vector<Field> Field::items(std::size_t max) const {
  if (!json_->is_array() || json_->size() > max) reject(fmt::format("a list of at most {} items", max));
  std::vector<Field> fields;
  fields.reserve(json_->size());
  for (const Json& item : *json_) fields.emplace_back(item, name_ + "[]");
  return fields;
}

void Field::reject(std::string_view expected) const {
  throw BadRequest(fmt::format("{} must be {}", name_, expected));
}

}  // namespace ascendtool::profile::viewer
