#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/error.h"

namespace ascendtool {

/// Keeps keys in the order in which they were added, so that the answer can come first.
using Json = nlohmann::ordered_json;

/// The document for stdout, with its final line end. Bytes that are not UTF-8 are replaced.
std::string json_document(const Json& value);

/// A number, or "nan", "inf" or "-inf", for which JSON has none.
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

/// Each path once, for the key `unreadable`.
Json paths_of(std::span<const FileError> unreadable);

// For documents of millions of values, which are put together as text.

/// Appends the text as a JSON string that is also safe inside a script element.
void append_json_string(std::string_view text, std::string& out);
/// Appends what `json_real` gives, with nine digits, which hold any float32.
void append_json_real(double value, std::string& out);

/// What a page of src/web/dist has before and behind its data.
std::pair<std::string_view, std::string_view> around_data(std::string_view page);

/// The data as a page holds it.
std::string page_json(const Json& data);

/// A page of src/web/dist with `data` in its placeholder.
std::string page_with_data(std::string_view page, const Json& data);

}  // namespace ascendtool
