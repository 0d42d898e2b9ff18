#include "profile/viewer/server/request.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/text/text.h"
#include "profile/model/numbers.h"

namespace ascendtool::server {
namespace {

constexpr std::size_t kDeepestNesting = 16;
constexpr int kMostMembers = 100;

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
    if (c == ':' && ++members.back() > kMostMembers)
      throw BadRequest(fmt::format("an object of the request has more than {} members", kMostMembers));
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

std::int64_t Field::integer(std::int64_t least, std::int64_t most) const {
  const bool fits = json_->is_number_integer() &&
                    (!json_->is_number_unsigned() || json_->get<std::uint64_t>() <= INT64_MAX);
  if (!fits) reject("a whole number");
  const auto value = json_->get<std::int64_t>();
  if (value < least || value > most)
    reject(most == INT64_MAX ? fmt::format("{} or more", least) : fmt::format("from {} to {}", least, most));
  return value;
}

std::int64_t Field::time_ns(bool rounds_up) const {
  constexpr auto kLargest = static_cast<double>(profile::kLargestNs);
  if (!json_->is_number()) reject("a number");
  const auto value = json_->get<double>();
  if (json_->is_number_integer() && std::abs(value) < kLargest) return json_->get<std::int64_t>();
  return static_cast<std::int64_t>(
      std::clamp(rounds_up ? std::ceil(value) : std::floor(value), -kLargest, kLargest));
}

std::int64_t Field::raw_ns() const {
  const std::optional<std::int64_t> value = json_->is_string() ? parse_integer(text()) : std::nullopt;
  if (!value || *value < -profile::kLargestNs || *value > profile::kLargestNs)
    reject("the digits of a moment, in a string");
  return *value;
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

std::vector<Field> Field::items(std::size_t most) const {
  if (!json_->is_array() || json_->size() > most) reject(fmt::format("a list of at most {} items", most));
  std::vector<Field> fields;
  fields.reserve(json_->size());
  for (const Json& item : *json_) fields.emplace_back(item, name_ + "[]");
  return fields;
}

void Field::reject(std::string_view expected) const {
  throw BadRequest(fmt::format("{} must be {}", name_, expected));
}

}  // namespace ascendtool::server
