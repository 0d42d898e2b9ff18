#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace ascendtool {

/// Of an even number of values, this is the smaller of the two in the middle. There must be at least one.
template <class T>
T lower_median(std::vector<T> values) {
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>((values.size() - 1) / 2);
  std::ranges::nth_element(values, middle);
  return *middle;
}

}  // namespace ascendtool
