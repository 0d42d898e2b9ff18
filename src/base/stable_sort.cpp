#include "base/stable_sort.h"

#include <numeric>

namespace ascendtool {

std::vector<std::size_t> stable_order(std::size_t count,
                                      const std::function<bool(std::size_t, std::size_t)>& is_before) {
  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::cref(is_before));
  return order;
}

}  // namespace ascendtool
