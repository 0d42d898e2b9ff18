#pragma once

#include <algorithm>
#include <cstddef>
#include <list>
#include <memory>
#include <mutex>
#include <string>

namespace ascendtool::profile::view {

/// The few values that were last asked for. Safe on any thread: who asks for one that is being made waits for
/// it, and nobody else does.
template <class Value>
class Recent {
 public:
  explicit Recent(std::size_t most) : most_(most) {}

  /// If `make` throws, the next to ask tries again.
  template <class Make>
  std::shared_ptr<const Value> get(const std::string& key, const Make& make) {
    const std::shared_ptr<Slot> slot = slot_for(key);
    const std::scoped_lock lock(slot->mutex);
    if (!slot->value) slot->value = std::shared_ptr<const Value>(new Value(make()));
    return slot->value;
  }

 private:
  struct Slot {
    std::string key;
    std::mutex mutex;
    std::shared_ptr<const Value> value;
  };

  std::shared_ptr<Slot> slot_for(const std::string& key) {
    const std::scoped_lock lock(mutex_);
    const auto known = std::ranges::find_if(slots_, [&](const auto& slot) { return slot->key == key; });
    if (known != slots_.end()) {
      slots_.splice(slots_.begin(), slots_, known);
    } else {
      slots_.emplace_front(std::make_shared<Slot>())->key = key;
      if (slots_.size() > most_) slots_.pop_back();
    }
    return slots_.front();
  }

  std::size_t most_;
  std::mutex mutex_;
  std::list<std::shared_ptr<Slot>> slots_;  // the latest first
};

}  // namespace ascendtool::profile::view
