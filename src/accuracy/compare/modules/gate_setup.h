#pragma once

#include "accuracy/compare/modules/comparison.h"
#include "accuracy/diagnosis/gate/gate.h"

namespace ascendtool::compare::modules {

/// Reads the rules and the baseline for dumps of this mode, and tells the gate what the plan left out. Throws
/// an Error.
diagnosis::Gate prepare_gate(const Request& request, const mapping::DumpPlan& plan, dump::DumpMode mode,
                             Job& job);

void apply_gate(diagnosis::Gate& gate, const ModuleComparison& comparison, const Summary& summary, Job& job);

}  // namespace ascendtool::compare::modules
