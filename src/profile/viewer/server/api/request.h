#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/report/json_text.h"

namespace ascendtool::profile::viewer {

/// The request is malformed.
class BadRequest : public Error {
 public:
  using Error::Error;
};

/// Throws BadRequest unless the text is a JSON object. An empty text counts as an empty object.
Json parse_request(std::string_view text);

/// Refers to a value in a request. Null counts as absent. Reading it as the wrong type throws a BadRequest
/// that names the field.
class Field {
 public:
  /// `json` must outlive the field.
  explicit Field(const Json& json, std::string name = "") : json_(&json), name_(std::move(name)) {}

  Field operator[](const std::string& key) const;
  explicit operator bool() const { return !json_->is_null(); }
  /// Returns true even if the member is null.
  bool has(const std::string& key) const { return json_->contains(key); }

  std::int64_t integer(std::int64_t min = INT64_MIN, std::int64_t max = INT64_MAX) const;
  /// Rounds fractional nanoseconds up or down, and clamps them to the range of valid times.
  std::int64_t time_ns(bool rounds_up = false) const;
  /// Reads a timestamp since 1970, which is sent as a string of digits.
  std::int64_t raw_ns() const;
  double positive_real() const;
  std::string text() const;
  /// Returns false if the field is absent.
  bool flag() const;
  /// Returns the index of the value in `words`.
  std::size_t choice(std::span<const std::string_view> words) const;
  std::vector<Field> items(std::size_t max) const;

  std::optional<std::int64_t> integer_if_any() const {
    return *this ? std::optional(integer()) : std::nullopt;
  }
  std::optional<std::string> text_if_any() const { return *this ? std::optional(text()) : std::nullopt; }
  std::string compact() const { return json_->dump(); }

  [[noreturn]] void reject(std::string_view expected) const;

 private:
  const Json* json_;
  std::string name_;
};

}  // namespace ascendtool::profile::viewer
