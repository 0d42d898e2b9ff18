#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ascendtool {

/// Numbers distinct strings from 0, in the order in which they are first added. It keeps them in a few flat
/// arrays, which makes it several times faster than a std::unordered_map of strings.
class StringPool {
 public:
  using Id = std::uint32_t;

  explicit StringPool(std::size_t expected_count = 0);

  Id add(std::string_view text);
  std::optional<Id> find(std::string_view text) const;

  std::size_t size() const { return starts_.size() - 1; }
  /// The result is valid until the next call of `add`.
  std::string_view operator[](Id id) const {
    return std::string_view(bytes_).substr(starts_[id], starts_[id + 1] - starts_[id]);
  }
  /// Returns all strings joined, in the order of their ids.
  std::string_view all_text() const { return bytes_; }

 private:
  static constexpr Id kNone = ~Id{0};

  struct Slot {
    std::uint32_t hash = 0;
    Id id = kNone;
  };

  /// Returns the slot that holds the text, or the empty slot in which it belongs.
  std::size_t slot_of(std::string_view text, std::uint32_t hash) const;
  void grow();

  std::string bytes_;
  std::vector<std::size_t> starts_{0};
  // The number of slots is a power of two, and at most half of them are used.
  std::vector<Slot> slots_;
};

}  // namespace ascendtool
