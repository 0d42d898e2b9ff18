#pragma once

#include "accuracy/compare/modules/result.h"

namespace ascendtool::compare::modules {

/// Gives each item and node its status, and the summary its counts. The nodes must know whether they jump.
void judge_statuses(Result& result);

}  // namespace ascendtool::compare::modules
