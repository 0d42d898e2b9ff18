#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace ascendtool::model {

/// This is a field of a protobuf message. The wire format identifies it by number, while text and JSON
/// identify it by name.
struct Field {
  std::uint32_t number;
  std::string_view name;
};

struct Limit {
  std::size_t most;
  std::string_view what;
};

/// Messages are read recursively, and real ones are less than 30 deep.
inline constexpr Limit kNesting{256, "levels of nested messages"};
// Two bytes of a file can become a hundred in memory, so a list is refused long before it fills the memory.
inline constexpr Limit kGraphs{1 << 16, "graphs"};
inline constexpr Limit kOperators{1 << 21, "operators"};
inline constexpr Limit kListItems{1 << 21, "tensors, edges or attributes in one list"};
inline constexpr Limit kValues{1 << 22, "values in one attribute"};
inline constexpr Limit kDimensions{64, "dimensions in one tensor"};

/// Walks a protobuf message and those inside it, whatever their encoding:
///
///     for (reader.enter(); reader.next();) {
///       if (reader.is(kName)) name = reader.text();
///     }
///
/// A new reader is in the outermost message. Each field's value may be taken once, and is skipped if it is
/// not taken. Each element of a repeated field counts as a separate field. A value of the wrong kind reads as
/// none. Damaged input throws a FileError.
class MessageReader {
 public:
  explicit MessageReader(std::string path) : path_(std::move(path)) {}
  MessageReader& operator=(const MessageReader&) = delete;
  virtual ~MessageReader() = default;

  /// Returns a second reader at the same place, which may continue on another thread.
  virtual std::unique_ptr<MessageReader> fork() const = 0;
  /// Enters the field's message, which must then be walked to its end. Any other value reads as an empty
  /// message, and the result is false.
  virtual bool enter() = 0;
  /// Moves to the next field. At the end of a message, it leaves that message and returns false.
  virtual bool next() = 0;

  bool is(const Field& field) const { return name_.empty() ? number_ == field.number : name_ == field.name; }

  /// Returns a string, or the name of an enumerator. The result is valid until the next call.
  virtual std::optional<std::string_view> text() = 0;
  /// A boolean reads as 0 or 1. If this returns none, `text` may still be tried.
  virtual std::optional<std::int64_t> integer() = 0;
  /// Appends one element of a repeated number, or all elements that are packed together. Returns false if the
  /// value is not a number.
  virtual bool append_integers(std::vector<std::int64_t>& numbers) {
    const std::optional<std::int64_t> number = integer();
    if (number) append(numbers, *number, kValues);
    return number.has_value();
  }

  std::string string() { return std::string(text().value_or("")); }

  const std::string& path() const { return path_; }

  /// Throws a FileError that names the limit if `count` is above it.
  void check(std::size_t count, const Limit& limit) const {
    if (count > limit.most) fail_over_limit(limit);
  }

  template <class Item>
  void append(std::vector<Item>& list, Item item, const Limit& limit = kListItems) const {
    check(list.size() + 1, limit);
    list.push_back(std::move(item));
  }

 protected:
  MessageReader(const MessageReader&) = default;

  void set_field(std::uint32_t number) { number_ = number; }
  void set_field(std::string_view name) { name_ = name; }

 private:
  [[noreturn]] void fail_over_limit(const Limit& limit) const;

  std::string path_;
  std::uint32_t number_ = 0;
  std::string_view name_;
};

// `path` is used in errors. The input must outlive the reader and its forks, except for JSON.

std::unique_ptr<MessageReader> make_wire_reader(std::string_view bytes, const std::string& path);
std::unique_ptr<MessageReader> make_text_reader(std::string_view text, const std::string& path);
std::unique_ptr<MessageReader> make_json_reader(const std::string& text, const std::string& path);

}  // namespace ascendtool::model
