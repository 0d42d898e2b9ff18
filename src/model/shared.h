#pragma once

#include <array>
#include <memory>
#include <optional>
#include <utility>

namespace ascendtool::model {

/// A value that never changes, so that its copies can be one. Most tensors and attributes of a model are
/// alike.
template <class Value>
class Shared {
 public:
  explicit Shared(Value value) : value_(std::make_shared<const Value>(std::move(value))) {}

  const Value& operator*() const { return *value_; }
  const Value* operator->() const { return value_.get(); }
  operator const Value&() const { return *value_; }  // NOLINT(google-explicit-constructor): as std::cref

  bool operator==(const Shared& other) const { return value_ == other.value_ || **this == *other; }

 private:
  std::shared_ptr<const Value> value_;
};

/// Shares a value with an equal one that it has met lately. Needs a function `hash_of(value)`.
template <class Value>
class Sharer {
 public:
  const Shared<Value>& share(Value value) {
    std::optional<Shared<Value>>& slot = recent_[hash_of(value) % recent_.size()];
    if (!slot || **slot != value) slot.emplace(std::move(value));
    return *slot;
  }

 private:
  static constexpr std::size_t kSlots = 251;

  std::array<std::optional<Shared<Value>>, kSlots> recent_;
};

}  // namespace ascendtool::model
