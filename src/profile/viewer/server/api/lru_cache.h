#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <string>

namespace ascendtool::profile::viewer {

/// Keeps the most recently used values. It is thread-safe, and a value that is being computed blocks only the
/// callers that ask for that value.
template <class Value>
class LruCache {
 public:
  /// If values have `bytes()`, old ones are also evicted above `max_bytes`. The newest always stays.
  explicit LruCache(std::size_t max, std::size_t max_bytes = SIZE_MAX) : max_(max), max_bytes_(max_bytes) {}

  /// If `make` throws, the next caller tries again.
  template <class Make>
  std::shared_ptr<const Value> get(const std::string& key, const Make& make) {
    const std::shared_ptr<Slot> slot = slot_for(key);
    const std::scoped_lock lock(slot->mutex);
    if (slot->value) return slot->value;
    slot->value = std::shared_ptr<const Value>(new Value(make()));
    if constexpr (requires { slot->value->bytes(); }) evict_for(*slot, slot->value->bytes());
    return slot->value;
  }

 private:
  struct Slot {
    std::string key;
    std::mutex mutex;
    std::shared_ptr<const Value> value;
    std::size_t bytes = 0;  ///< guarded by the cache's mutex
  };

  void evict_for(Slot& latest, std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    latest.bytes = bytes;
    slots_.remove_if([&](const std::shared_ptr<Slot>& slot) {
      return slot.get() != &latest && slot->bytes > 0 && (bytes += slot->bytes) > max_bytes_;
    });
  }

  std::shared_ptr<Slot> slot_for(const std::string& key) {
    const std::scoped_lock lock(mutex_);
    const auto known = std::ranges::find_if(slots_, [&](const auto& slot) { return slot->key == key; });
    if (known != slots_.end()) {
      slots_.splice(slots_.begin(), slots_, known);
    } else {
      slots_.emplace_front(std::make_shared<Slot>())->key = key;
      if (slots_.size() > max_) slots_.pop_back();
    }
    return slots_.front();
  }

  std::size_t max_;
  std::size_t max_bytes_;
  std::mutex mutex_;
  std::list<std::shared_ptr<Slot>> slots_;  // the most recently used first
};

}  // namespace ascendtool::profile::viewer
