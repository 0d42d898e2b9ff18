#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "accuracy/metrics/elements.h"
#include "base/parallel/workers.h"

namespace ascendtool::metrics {

/// Counts absolute errors. Bin i counts those that are at least 2^(first_exponent + i) and less than twice
/// that.
struct ErrorHistogram {
  std::int64_t exact = 0;
  std::int64_t non_finite = 0;
  int first_exponent = 0;
  std::vector<std::int64_t> counts;
};

/// Holds the relative Euclidean distance for each run of `width` positions along one axis.
struct ChannelErrors {
  std::size_t axis = 0;
  std::int64_t width = 1;
  std::vector<double> errors;
};

/// Shows where the errors in a tensor are. Positions where both sides have the same non-finite value count as
/// exact.
struct ErrorDetail {
  Shape shape;
  ErrorHistogram histogram;
  std::optional<ChannelErrors> channels;  ///< none for a scalar
  std::vector<ElementPair> worst;  ///< the inexact elements with the largest absolute errors, largest first
};

/// Examines the first `max_elements` of two tensors of the same shape. Throws a FileError if a file is cut
/// short.
ErrorDetail detail_errors(const TensorView& target, const TensorView& golden, std::size_t channel_axis,
                          std::int64_t max_elements, Workers& workers);

}  // namespace ascendtool::metrics
