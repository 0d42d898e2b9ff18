#pragma once

#include <nlohmann/json.hpp>

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/error.h"

namespace ascendtool {

/// This type keeps keys in the order in which they were added, so that the answer can come first.
using Json = nlohmann::ordered_json;

/// Returns the document for stdout, with its final line end. Bytes that are not UTF-8 are replaced.
std::string json_document(const Json& value);

/// Returns a number, or the string "nan", "inf" or "-inf", because JSON has no such numbers.
Json json_real(double value);

template <class Items, class Describe>
Json list_of(const Items& items, const Describe& describe) {
  Json list = Json::array();
  for (const auto& item : items) list.push_back(describe(item));
  return list;
}

template <class Value>
Json value_or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

inline Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

/// Returns each path once, for the key `unreadable`.
Json paths_of(std::span<const FileError> unreadable);

// The next two functions build documents of millions of values directly as text.

/// Appends the text as a JSON string that is also safe inside a script element.
void append_json_string(std::string_view text, std::string& out);
/// Appends what `json_real` gives, with nine digits, which are enough for any float32.
void append_json_real(double value, std::string& out);

/// Returns the text of a page of src/web/dist before and after the placeholder for its data.
std::pair<std::string_view, std::string_view> around_data(std::string_view page);

/// Returns the data as JSON text that is safe inside a page.
std::string page_json(const Json& data);

/// Returns a page of src/web/dist with `data` in its placeholder.
std::string page_with_data(std::string_view page, const Json& data);

/// Returns the text gzipped and in base64. A page can hold that, and the browser unpacks it when it is
/// needed.
std::string packed(std::string_view text);

}  // namespace ascendtool
