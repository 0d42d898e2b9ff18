#pragma once

#include "accuracy/compare/modules/result.h"

namespace ascendtool::compare::modules {

/// Tells the summary which layers are unmatched, and warns if too few nodes are matched. The summary must
/// have its counts.
void describe_coverage(Result& result, const Request& request);

}  // namespace ascendtool::compare::modules
