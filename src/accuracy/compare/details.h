#pragma once

#include <vector>

#include "accuracy/compare/measurer.h"
#include "accuracy/compare/result.h"

namespace ascendtool::compare {

/// Reads the first divergence's tensor and the worst ones again, to see where in them the error is.
/// `first_rows` has the position of each item's first row.
std::vector<TensorDetail> detail_worst_rows(const Result& result, const Pairing& pairing,
                                            const std::vector<std::size_t>& first_rows,
                                            const Measurer& measurer);

/// Throws a FileError if a file is cut short.
TensorDetail detail_row(const Row& row, const AlignedPair& aligned, const Measurer& measurer);

}  // namespace ascendtool::compare
