#pragma once

#include <simdjson.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ascendtool {

class JsonElements;
class JsonMembers;

/// This is a value inside a JsonDocument, or no value. Asking for something that is absent gives no value,
/// and never an error, because the files that we read leave out defaults and write `null` for whatever is
/// empty.
class JsonValue {
 public:
  JsonValue() = default;
  explicit JsonValue(simdjson::dom::element element) : element_(element) {}

  JsonValue operator[](std::string_view key) const;
  bool is_array() const { return element_ && element_->is_array(); }
  bool is_object() const { return element_ && element_->is_object(); }
  bool is_null() const { return !element_ || element_->is_null(); }
  bool is_boolean() const { return element_ && element_->is_bool(); }
  /// Returns whether the value is a number that was written with a point or an exponent.
  bool is_fraction() const { return element_ && element_->type() == simdjson::dom::element_type::DOUBLE; }
  explicit operator bool() const { return element_.has_value(); }

  std::vector<JsonValue> items() const;
  /// Gives the elements of an array one at a time, without a copy.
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
  /// Also accepts `2.0`, a boolean, and digits in quotes, which is how protobuf writes a 64-bit number.
  std::optional<std::int64_t> integer() const;
  std::optional<double> real() const;
  /// Returns the value as JSON text without white space.
  std::string compact() const;

 private:
  std::optional<simdjson::dom::element> element_;
};

/// This holds the elements of an array that have not been taken yet.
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

/// This holds the members of an object that have not been taken yet.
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

/// This is a parsed and validated JSON text. Its values live as long as it does.
class JsonDocument {
 public:
  /// Throws a FileError that names `path` and the place where `text` is malformed. If `text` is only a part
  /// of the file, `first_line` is the line on which it starts.
  JsonDocument(const std::string& text, const std::string& path, std::size_t first_line = 1);
  JsonDocument(const JsonDocument&) = delete;
  JsonDocument& operator=(const JsonDocument&) = delete;

  JsonValue root() const { return JsonValue(document_.root()); }

 private:
  simdjson::dom::document document_;
};

using MemberVisitor = std::function<void(std::string_view key, const JsonValue& value)>;

/// Reads a JSON file of any size that is mostly one object. That main object is under the top-level key
/// `main_key`, or is the whole file if the key is empty. Its members are visited in order, and only a few of
/// them are in memory at a time.
///
/// Returns the rest of the file as JSON text, in which the main object is empty. The bare words `NaN`,
/// `Infinity` and `-Infinity`, which Python writes, read as the strings "nan", "inf" and "-inf". Throws a
/// FileError.
std::string read_json_members(const std::string& path, std::string_view main_key, const MemberVisitor& visit);

}  // namespace ascendtool
