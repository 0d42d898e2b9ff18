#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace ascendtool::dump {

/// Describes one object of a pickle. A call only records what Python would call; nothing is executed.
struct PickleValue {
  enum class Kind : std::uint8_t {
    kNone,
    kBool,     ///< `integer` is 0 or 1.
    kInteger,  ///< The value is in `integer`.
    kText,     ///< The value is in `text`.
    kBytes,    ///< The value is in `text`.
    kOpaque,   ///< This is a float, or an integer beyond 64 bits. The value is not kept.
    kTuple,    ///< The elements are in `items`.
    kList,     ///< The elements are in `items`. A set is also read as a list.
    kDict,     ///< `items` holds keys and values alternately.
    kGlobal,   ///< `items` holds the module and the name as texts.
    kCall,     ///< `items` holds the callable, its arguments, and then each kList, kDict or kState added.
    kState,    ///< `items` holds the attributes that an object is given after its call.
    kPersistentId,  ///< `items` holds the id.
  };

  Kind kind = Kind::kNone;
  std::int64_t integer = 0;
  std::string_view text;
  /// Objects are shared and may form cycles, so code that follows these pointers must limit its depth.
  std::vector<const PickleValue*> items;

  /// Returns whether this is the global `module.name`.
  bool is_global(std::string_view module, std::string_view name) const;
  /// Returns `module.name` of a global, made printable and short enough for a message.
  std::string global_name() const;
};

/// Reads a pickle of protocol 2 to 5 as data. Time and memory are linear in its length, and nothing recurses.
class Pickle {
 public:
  /// Throws a FileError that names `path`.
  Pickle(std::string bytes, const std::string& path);
  Pickle(const Pickle&) = delete;
  Pickle& operator=(const Pickle&) = delete;

  const PickleValue& root() const { return *root_; }
  /// Returns how many of the bytes belong to the pickle. Others may follow it.
  std::size_t length() const { return length_; }
  /// Returns every object that the pickle creates, even those that the root does not refer to.
  const std::deque<PickleValue>& values() const { return values_; }

 private:
  std::string bytes_;
  std::deque<PickleValue> values_;
  const PickleValue* root_ = nullptr;
  std::size_t length_ = 0;
};

}  // namespace ascendtool::dump
