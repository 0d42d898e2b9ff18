#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/report/json_text.h"

namespace ascendtool::server {

/// The request is malformed.
class BadRequest : public Error {
 public:
  using Error::Error;
};

/// Throws BadRequest unless it is a JSON object. An empty text is an empty one.
Json parse_request(std::string_view text);

/// A value in a request, or the lack of one, as null is too. Asking for what it is not throws a BadRequest
/// that names it.
class Field {
 public:
  /// `json` must outlive it.
  explicit Field(const Json& json, std::string name = "") : json_(&json), name_(std::move(name)) {}

  Field operator[](const std::string& key) const;
  explicit operator bool() const { return !json_->is_null(); }
  /// Even if it is null.
  bool has(const std::string& key) const { return json_->contains(key); }

  std::int64_t integer(std::int64_t least = INT64_MIN, std::int64_t most = INT64_MAX) const;
  /// Nanoseconds that need not be whole, rounded up or down, and kept within what a moment can be.
  std::int64_t time_ns(bool rounds_up = false) const;
  /// A moment since 1970, as digits in a string.
  std::int64_t raw_ns() const;
  std::string text() const;
  /// False if it is absent.
  bool flag() const;
  /// Its place among the words.
  std::size_t choice(std::span<const std::string_view> words) const;
  std::vector<Field> items(std::size_t most) const;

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

}  // namespace ascendtool::server
