#pragma once

#include <vector>

#include "accuracy/compare/modules/result.h"
#include "accuracy/diagnosis/comparison.h"

namespace ascendtool::compare::modules {

/// Lists the calls and results that a complete run would have let us compare, and this one did not.
/// `execution` must be that of the result's target.
std::vector<diagnosis::Omission> find_omissions(const Result& result, const diagnosis::Execution& execution);

}  // namespace ascendtool::compare::modules
