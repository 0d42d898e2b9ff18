#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <ranges>
#include <vector>

namespace ascendtool {

/// Returns the positions below `count`, sorted by `is_before`. Equal positions keep their order.
std::vector<std::size_t> stable_order(std::size_t count,
                                      const std::function<bool(std::size_t, std::size_t)>& is_before);

/// Gives the result of std::ranges::stable_sort, but all callers share one compiled sort. Each use of the
/// standard sort adds 18 KB of code and half a second to the build. For millions of items, use the standard
/// sort.
template <std::ranges::random_access_range Items, class Less = std::ranges::less, class Key = std::identity>
void sort_stably(Items& items, Less less = {}, Key key = {}) {
  const auto is_before = [&](std::size_t a, std::size_t b) {
    return std::invoke(less, std::invoke(key, items[a]), std::invoke(key, items[b]));
  };
  const std::vector<std::size_t> order = stable_order(items.size(), is_before);
  // Each cycle of the permutation is followed once, so that no second list of items is needed.
  std::vector<bool> is_placed(order.size());
  for (std::size_t start = 0; start < order.size(); ++start) {
    for (std::size_t place = start; !is_placed[place]; place = order[place]) {
      is_placed[place] = true;
      if (order[place] != start) std::ranges::swap(items[place], items[order[place]]);
    }
  }
}

}  // namespace ascendtool
