#pragma once

#include <optional>

#include "accuracy/compare/modules/result.h"

namespace ascendtool::compare::modules {

/// Gives each matched node its error, and the summary its verdict. docs/graph-rules.md states the rule.
void find_divergence(Result& result, std::optional<double> tolerance);

}  // namespace ascendtool::compare::modules
