#pragma once

#include "accuracy/compare/modules/result.h"

// These functions tell the summary what was not compared, or not compared as it stands in the dumps.

namespace ascendtool::compare::modules {

/// Names the layers that are unmatched, and warns if too few nodes are matched.
void describe_coverage(Result& result, const Request& request);

/// Counts the tensors that were aligned, and those that could not be.
void count_shapes(const diagnosis::Comparison& comparison, Result& result);

}  // namespace ascendtool::compare::modules
