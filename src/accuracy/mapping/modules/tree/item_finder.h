#pragma once

#include <algorithm>
#include <string_view>
#include <unordered_map>

#include "accuracy/mapping/modules/tree/tree.h"

namespace ascendtool::mapping {

/// Looks up a node's items by suffix, in constant time even for an optimizer's thousands of arguments.
class ItemFinder {
 public:
  explicit ItemFinder(const Node& node) : items_(&node.items) {}

  /// `hint` is the item's most likely position. Returns null if there is no such item.
  const dump::Item* find(std::string_view suffix, std::size_t hint = 0) {
    constexpr std::size_t kFewItems = 32;
    const auto has_suffix = [&](const dump::Item& item) { return item.form->suffix == suffix; };
    if (hint < items_->size() && has_suffix((*items_)[hint])) return &(*items_)[hint];
    if (items_->size() <= kFewItems) {
      const auto found = std::ranges::find_if(*items_, has_suffix);
      return found == items_->end() ? nullptr : &*found;
    }
    if (by_suffix_.empty()) {
      for (const dump::Item& item : *items_) by_suffix_.emplace(item.form->suffix, &item);
    }
    const auto found = by_suffix_.find(suffix);
    return found == by_suffix_.end() ? nullptr : found->second;
  }

 private:
  const std::vector<dump::Item>* items_;
  std::unordered_map<std::string_view, const dump::Item*> by_suffix_;  // built on first use
};

}  // namespace ascendtool::mapping
