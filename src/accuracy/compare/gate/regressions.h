#pragma once

#include <vector>

#include "accuracy/compare/gate/findings.h"
#include "accuracy/compare/gate/gates.h"

namespace ascendtool::compare {

/// Judges the results against their baselines.
void find_regressions(const BaselineGate& gate, const std::vector<Result>& results, Findings& findings);

}  // namespace ascendtool::compare
