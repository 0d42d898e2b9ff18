#pragma once

#include <cstdint>

#include "base/parallel/workers.h"
#include "tensor/view.h"

namespace ascendtool::metrics {

/// Counts the values of one tensor that a healthy run does not produce.
struct AbnormalCounts {
  std::int64_t nan = 0;
  std::int64_t infinite = 0;
  std::int64_t saturated = 0;  ///< float16 values that have the largest finite magnitude

  bool any() const { return nan > 0 || overflowed(); }
  bool overflowed() const { return infinite > 0 || saturated > 0; }
};

/// Throws a FileError if the file is cut short meanwhile.
AbnormalCounts count_abnormal(const TensorView& view, Workers& workers);

}  // namespace ascendtool::metrics
