#pragma once

#include <algorithm>
#include <cstddef>

#include "base/parallel/workers.h"

namespace ascendtool {

/// Works like `Workers::for_each`, but hands the items out in ranges, because each one takes very little
/// time.
template <class Task>
void for_each_small(Workers& workers, std::size_t count, const Task& task) {
  constexpr std::size_t kItemsPerRange = 2048;
  workers.for_each((count + kItemsPerRange - 1) / kItemsPerRange, [&](std::size_t range) {
    const std::size_t end = std::min(count, (range + 1) * kItemsPerRange);
    for (std::size_t item = range * kItemsPerRange; item < end; ++item) task(item);
  });
}

}  // namespace ascendtool
