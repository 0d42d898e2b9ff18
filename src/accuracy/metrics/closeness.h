#pragma once

#include <cstdint>

#include "base/parallel/workers.h"
#include "tensor/view.h"

namespace ascendtool::metrics {

/// The metrics of framework dumps; docs/graph.md defines them. NaN and infinities that both sides have count
/// as 0.
struct Closeness {
  /// One side has NaN, or an infinity, where the other has not. Only `error` means anything then.
  bool non_finite_differ = false;
  double cosine = 0;  ///< NaN if exactly one side is zero
  double distance = 0;
  double max_absolute_error = 0;
  double max_relative_error = 0;
  double within_one_thousandth = 0;
  double within_five_thousandths = 0;
  /// What the first divergence goes by: as `Measurement::error`.
  double error = 0;
};

/// For two tensors of one count, which is not 0. `saturation` is the largest finite value of the type that
/// the target was computed in. Throws a FileError if a file is cut short.
Closeness measure_closeness(const TensorView& target, const TensorView& golden, double saturation,
                            Workers& workers);

}  // namespace ascendtool::metrics
