#pragma once

#include "accuracy/compare/modules/plan.h"
#include "accuracy/compare/modules/result.h"

namespace ascendtool::compare::modules {

/// Reads both sides into trees, merging ranks where that is planned; nothing is matched yet. Throws an Error.
Result load_result(const PlannedResult& planned, const Request& request, Workers& workers);

}  // namespace ascendtool::compare::modules
