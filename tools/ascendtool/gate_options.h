#pragma once

#include "accuracy/diagnosis/gate/rules.h"
#include "command_line.h"

namespace ascendtool::cli {

/// Declares the options of gates that mean the same for every kind of dump.
void declare_baseline_and_partial(CommandLine& line, diagnosis::GateRequest& gates);

/// Throws an Error if an option would be dropped without a word.
void check_gate_options(const CommandLine& line);

}  // namespace ascendtool::cli
