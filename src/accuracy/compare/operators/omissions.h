#pragma once

#include <vector>

#include "accuracy/compare/operators/result.h"
#include "accuracy/diagnosis/omission.h"

namespace ascendtool::compare::operators {

/// Lists the operators and outputs that a complete run would have let us compare, and this one did not.
std::vector<diagnosis::Omission> find_omissions(const Result& result);

}  // namespace ascendtool::compare::operators
