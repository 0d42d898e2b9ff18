#pragma once

#include <span>
#include <string>

#include "accuracy/compare/gate/outcome.h"
#include "base/error.h"
#include "base/report/json_text.h"

// What the --json documents of several commands have in common.

namespace ascendtool::report {

/// A failure names its result, unless that has no name in `result_names`.
Json gate_json(const compare::GateOutcome& gate, std::span<const std::string> result_names);

}  // namespace ascendtool::report
