#pragma once

#include <optional>
#include <vector>

#include "accuracy/compare/operators/comparison.h"

// A checkpoint has no execution order, and no tensor in it inherits an error. So each is judged by itself.

namespace ascendtool::compare::operators {

/// Returns the tensors that differ, the worst first. An error up to `tolerance` is no difference.
std::vector<Difference> find_differences(const Result& result, const mapping::Pairing& pairing,
                                         const OperatorComparison& comparison,
                                         std::optional<double> tolerance, Workers& workers);

/// Returns the verdict that follows from the result's differences. The worst of them is the first divergence.
diagnosis::Diagnosis diagnose_checkpoint(const Result& result, const OperatorComparison& comparison,
                                         std::optional<double> tolerance);

}  // namespace ascendtool::compare::operators
