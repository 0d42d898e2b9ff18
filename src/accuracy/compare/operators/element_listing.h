#pragma once

#include <string>
#include <vector>

#include "accuracy/metrics/elements.h"
#include "base/parallel/workers.h"
#include "tensor/align.h"

namespace ascendtool::compare::operators {

/// Holds one pair of tensors in the form in which -op lists it.
struct ElementListing {
  // The two views have one shape, and their axes are in the order of `axes`.
  TensorView target;
  TensorView golden;
  std::string axes;  ///< "N C H W"
  Shape grid;        ///< the shape that coordinates refer to, with at least four dimensions

  /// Errors that are not finite count as 0 here.
  struct Extremes {
    double least = 0;
    double greatest = 0;
  };
  Extremes absolute;
  Extremes relative;
  std::vector<metrics::ElementPair> top_absolute;
  std::vector<metrics::ElementPair> top_relative;
};

/// `target` is the tensor that `aligned` was made from. Throws a FileError if a file is cut short.
ElementListing list_elements(const StoredTensor& target, const AlignedPair& aligned, std::size_t top_count,
                             Workers& workers);

}  // namespace ascendtool::compare::operators
