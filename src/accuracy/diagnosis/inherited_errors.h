#pragma once

#include <vector>

#include "accuracy/diagnosis/diagnosis.h"

namespace ascendtool::diagnosis {

/// Fills in how much error each step inherited, and how much it introduced.
void add_inherited_errors(const Comparison& comparison, std::vector<StepError>& errors);

}  // namespace ascendtool::diagnosis
