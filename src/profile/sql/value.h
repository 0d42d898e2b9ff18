#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>

namespace ascendtool::profile::sql {

struct Blob {
  std::string_view bytes;
};

/// A Value does not own its text or blob.
using Value = std::variant<std::monostate, std::int64_t, double, std::string_view, Blob>;

template <class Item>
Value value_of(const Item& item) {
  if constexpr (std::is_integral_v<Item>) {
    return static_cast<std::int64_t>(item);
  } else if constexpr (std::is_convertible_v<Item, std::string_view>) {
    return std::string_view(item);
  } else {
    return item;
  }
}

template <class Item>
Value value_of(const std::optional<Item>& item) {
  return item ? value_of(*item) : Value();
}

inline Value text_or_null(std::string_view text) { return text.empty() ? Value() : text; }

inline std::optional<std::int64_t> integer_in(const Value& value) {
  const auto* const number = std::get_if<std::int64_t>(&value);
  return number == nullptr ? std::nullopt : std::optional(*number);
}

inline std::optional<double> real_in(const Value& value) {
  if (const auto* const real = std::get_if<double>(&value)) return *real;
  const std::optional<std::int64_t> number = integer_in(value);
  return number ? std::optional(static_cast<double>(*number)) : std::nullopt;
}

inline std::string_view text_in(const Value& value) {
  const auto* const text = std::get_if<std::string_view>(&value);
  return text == nullptr ? std::string_view() : *text;
}

/// Returns the empty string for null, and hexadecimal digits for a blob.
std::string printed(const Value& value);

}  // namespace ascendtool::profile::sql
