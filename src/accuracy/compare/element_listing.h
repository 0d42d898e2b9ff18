#pragma once

#include <string>
#include <vector>

#include "accuracy/compare/pairing/pairing.h"
#include "accuracy/metrics/elements.h"
#include "base/parallel/workers.h"

namespace ascendtool::compare {

/// One pair of tensors as -op lists it.
struct ElementListing {
  // Of one shape, with their axes in the order of `axes`.
  TensorView target;
  TensorView golden;
  std::string axes;  ///< "N C H W"
  Shape grid;        ///< what coordinates refer to: the shape, with four dimensions at least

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

/// `target` is the tensor that `aligned` was made of. Throws a FileError if a file is cut short.
ElementListing list_elements(const StoredTensor& target, const AlignedPair& aligned, std::size_t top_count,
                             Workers& workers);

}  // namespace ascendtool::compare
