#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace ascendtool::dump {

/// One object of a pickle, as a description: a call says what would be called, and nothing is.
struct PickleValue {
  enum class Kind : std::uint8_t {
    kNone,
    kBool,     ///< `integer` is 0 or 1
    kInteger,  ///< `integer`
    kText,     ///< `text`
    kOpaque,   ///< a float, bytes, or an integer beyond 64 bits; the value is not kept
    kTuple,    ///< `items`
    kList,     ///< `items`; sets too
    kDict,     ///< `items` are keys and values in turn
    kGlobal,   ///< `items` are the texts of module and name
    kCall,     ///< `items` are the callable and its tuple of arguments; what is later put into it is dropped
    kPersistentId,  ///< `items` is the id
  };

  Kind kind = Kind::kNone;
  std::int64_t integer = 0;
  std::string_view text;
  /// Objects are shared and may form cycles, so whoever follows these must bound the walk.
  std::vector<const PickleValue*> items;

  /// Whether this is the global `module.name`.
  bool is_global(std::string_view module, std::string_view name) const;
  /// Of a global: `module.name`, safe and short enough for a message.
  std::string global_name() const;
};

/// A pickle of protocol 2 to 5, read as data. Time and memory are linear in its length, and nothing recurses.
class Pickle {
 public:
  /// Throws a FileError that names `path`.
  Pickle(std::string bytes, const std::string& path);
  Pickle(const Pickle&) = delete;
  Pickle& operator=(const Pickle&) = delete;

  const PickleValue& root() const { return *root_; }
  /// Every object that the pickle makes, whether the root reaches it or not.
  const std::deque<PickleValue>& values() const { return values_; }

 private:
  std::string bytes_;
  std::deque<PickleValue> values_;
  const PickleValue* root_;
};

}  // namespace ascendtool::dump
