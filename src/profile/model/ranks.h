#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "profile/model/communication.h"

namespace ascendtool::profile {

template <class Item>
std::vector<Item> sorted_distinct(std::vector<Item> items) {
  if (!std::ranges::is_sorted(items)) std::ranges::sort(items);
  items.erase(std::unique(items.begin(), items.end()), items.end());
  return items;
}

/// Returns the numbers in a text such as "(8, 1)".
Ranks parse_ranks(std::string_view text);

/// Formats the ranks for people to read, such as "0-3, 8-9".
std::string ranks_text(const Ranks& ranks);

}  // namespace ascendtool::profile
