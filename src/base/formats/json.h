#pragma once

#include <simdjson.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ascendtool {

class JsonElements;
class JsonMembers;

/// A value inside a JsonDocument, or none. Asking for what is not there yields none, never an error, because
/// the files that we read leave out defaults and write `null` for whatever is empty.
class JsonValue {
 public:
  JsonValue() = default;
  explicit JsonValue(simdjson::dom::element element) : element_(element) {}

  JsonValue operator[](std::string_view key) const;
  bool is_array() const { return element_ && element_->is_array(); }
  bool is_object() const { return element_ && element_->is_object(); }
  bool is_null() const { return !element_ || element_->is_null(); }
  bool is_boolean() const { return element_ && element_->is_bool(); }
  /// Written with a point or an exponent.
  bool is_fraction() const { return element_ && element_->type() == simdjson::dom::element_type::DOUBLE; }
  explicit operator bool() const { return element_.has_value(); }

  std::vector<JsonValue> items() const;
  /// For taking them one at a time, without a copy.
  JsonElements elements() const;
  JsonMembers members() const;
  /// Calls `visit(key, value)` for each member of an object, in the order of the text.
  template <class Visit>
  void for_each_member(const Visit& visit) const {
    simdjson::dom::object object;
    if (!element_ || element_->get(object) != simdjson::SUCCESS) return;
    for (const simdjson::dom::key_value_pair member : object) visit(member.key, JsonValue(member.value));
  }

  std::optional<std::string_view> text() const;
  /// Also of `2.0`, of a boolean, and of digits in quotes, which is how protobuf writes a 64-bit number.
  std::optional<std::int64_t> integer() const;
  std::optional<double> real() const;
  /// As JSON without white space.
  std::string compact() const;

 private:
  std::optional<simdjson::dom::element> element_;
};

/// What is left of an array.
class JsonElements {
 public:
  JsonElements() = default;
  explicit JsonElements(simdjson::dom::array array) : at_(array.begin()), end_(array.end()) {}

  bool empty() const { return at_ == end_; }
  JsonValue pop_front() { return JsonValue(*at_++); }

 private:
  simdjson::dom::array::iterator at_;
  simdjson::dom::array::iterator end_;
};

/// What is left of an object.
class JsonMembers {
 public:
  JsonMembers() = default;
  explicit JsonMembers(simdjson::dom::object object) : at_(object.begin()), end_(object.end()) {}

  bool empty() const { return at_ == end_; }
  std::string_view front_key() const { return at_.key(); }
  JsonValue pop_front() { return JsonValue((at_++).value()); }

 private:
  simdjson::dom::object::iterator at_;
  simdjson::dom::object::iterator end_;
};

/// A whole JSON text, validated. Its values live as long as it does.
class JsonDocument {
 public:
  /// Throws a FileError that names `path` and the place where `text` is malformed.
  /// For a part of a file, `first_line` is the line that it starts on.
  JsonDocument(const std::string& text, const std::string& path, std::size_t first_line = 1);
  JsonDocument(const JsonDocument&) = delete;
  JsonDocument& operator=(const JsonDocument&) = delete;

  JsonValue root() const { return JsonValue(document_.root()); }

 private:
  simdjson::dom::document document_;
};

}  // namespace ascendtool
