#pragma once

#include "accuracy/compare/modules/result.h"

namespace ascendtool::compare::modules {

/// Tells from a node's own statistics whether it makes, passes on or swallows NaN and Inf.
OverflowLevel overflow_level(const Node& node);

}  // namespace ascendtool::compare::modules
