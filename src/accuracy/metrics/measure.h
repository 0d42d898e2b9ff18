#pragma once

#include <cstdint>
#include <limits>

#include "accuracy/metrics/measurement.h"
#include "base/parallel/workers.h"
#include "tensor/view.h"

namespace ascendtool::metrics {

struct MeasureOptions {
  /// This metric needs the extremes of the whole tensor, and therefore its own pass. If it is off, its value
  /// is NaN.
  bool kullback_leibler = true;
  /// Only this many elements, the first in row-major order, are measured.
  std::int64_t max_elements = std::numeric_limits<std::int64_t>::max();
};

/// Measures two tensors of the same element count, which must not be 0. The result does not depend on the
/// number of workers. Throws a FileError if a file is cut short meanwhile.
Measurement measure(const TensorView& target, const TensorView& golden, const MeasureOptions& options,
                    Workers& workers);

}  // namespace ascendtool::metrics
