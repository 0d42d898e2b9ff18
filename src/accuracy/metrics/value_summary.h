#pragma once

#include <cstdint>
#include <limits>

#include "base/parallel/workers.h"
#include "tensor/view.h"

namespace ascendtool::metrics {

/// Summarises the values of one tensor in float64. A complex element counts as two values. The minimum,
/// maximum and mean cover only the finite values, and are meaningless if there are none.
struct ValueSummary {
  std::int64_t finite = 0;
  std::int64_t nan = 0;
  std::int64_t positive_infinite = 0;
  std::int64_t negative_infinite = 0;
  std::int64_t zero = 0;
  double minimum = std::numeric_limits<double>::infinity();
  double maximum = -std::numeric_limits<double>::infinity();
  double mean = 0;

  std::int64_t infinite() const { return positive_infinite + negative_infinite; }
  std::int64_t count() const { return finite + nan + infinite(); }
};

/// The result does not depend on the number of workers. Throws a FileError if the file is cut short
/// meanwhile.
ValueSummary summarise_values(const TensorView& view, Workers& workers);

}  // namespace ascendtool::metrics
