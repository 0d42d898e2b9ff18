#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace ascendtool::model {

/// A field of a protobuf message, which the wire format knows by number, and text and JSON by name.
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
// Two bytes of a file can stand for a hundred in memory, so a list is refused long before it fills that.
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
/// not. Each element of a repeated field is a field of its own. A value of another kind than is asked for
/// reads as none. Damage throws a FileError.
class MessageReader {
 public:
  explicit MessageReader(std::string path) : path_(std::move(path)) {}
  MessageReader& operator=(const MessageReader&) = delete;
  virtual ~MessageReader() = default;

  /// A second reader at the same place, which may go on in another thread.
  virtual std::unique_ptr<MessageReader> fork() const = 0;
  /// Goes into the field's message, which must then be walked to its end. Any other value reads as an empty
  /// message, and gives false.
  virtual bool enter() = 0;
  /// Moves to the next field. At the end of a message it returns false, and goes back out of it.
  virtual bool next() = 0;

  bool is(const Field& field) const { return name_.empty() ? number_ == field.number : name_ == field.name; }

  /// A string, or the name of an enumerator. Valid until the next call.
  virtual std::optional<std::string_view> text() = 0;
  /// A boolean is 0 or 1. If this gives none, `text` may still be tried.
  virtual std::optional<std::int64_t> integer() = 0;
  /// Adds one element of a repeated number, or all that are packed together. False if it is no number.
  virtual bool append_integers(std::vector<std::int64_t>& numbers) {
    const std::optional<std::int64_t> number = integer();
    if (number) append(numbers, *number, kValues);
    return number.has_value();
  }

  std::string string() { return std::string(text().value_or("")); }

  const std::string& path() const { return path_; }

  /// Throws a FileError that names the limit.
  void check(std::size_t count, const Limit& limit) const {
    if (count > limit.most) fail_past(limit);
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
  [[noreturn]] void fail_past(const Limit& limit) const;

  std::string path_;
  std::uint32_t number_ = 0;
  std::string_view name_;
};

// `path` is for errors. The bytes must outlive the reader and its forks, unless they are JSON.

std::unique_ptr<MessageReader> make_wire_reader(std::string_view bytes, const std::string& path);
std::unique_ptr<MessageReader> make_text_reader(std::string_view text, const std::string& path);
std::unique_ptr<MessageReader> make_json_reader(const std::string& text, const std::string& path);

}  // namespace ascendtool::model
