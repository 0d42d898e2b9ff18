#pragma once

#include "accuracy/metrics/measurement.h"
#include "base/parallel/workers.h"
#include "tensor/view.h"

namespace ascendtool::metrics {

/// These are the metrics of framework dumps, which docs/graph.md defines. A NaN or an infinity that both
/// sides have counts as 0.
struct Closeness {
  /// One side has a NaN or an infinity where the other does not. Only `error` is meaningful then.
  bool non_finite_differ = false;
  double cosine = 0;  ///< NaN if exactly one side is zero
  double distance = 0;
  double max_absolute_error = 0;
  double max_relative_error = 0;
  double within_one_thousandth = 0;
  double within_five_thousandths = 0;
  bool is_all_nan = false;  ///< both sides hold nothing but NaN
  double error = 0;         ///< as ErrorSums defines it
  ErrorTraits traits;
};

/// The two tensors must have the same element count, which must not be 0. `saturation` is the largest finite
/// value of the type that the target was computed in. Throws a FileError if a file is cut short.
Closeness measure_closeness(const TensorView& target, const TensorView& golden, double saturation,
                            Workers& workers);

}  // namespace ascendtool::metrics
