#pragma once

#include "accuracy/compare/modules/run.h"
#include "accuracy/report/answer.h"
#include "base/report/screen.h"

namespace ascendtool::report::modules {

using compare::modules::Result;
using compare::modules::Run;
using compare::modules::Summary;

/// Unlike `answer_of`, this also has words for a graph without a golden, and is never green if a node is in
/// error.
Answer summary_answer(const Summary& summary);

/// Returns the configuration with which msprobe dumps the suspects as tensors. It is null unless the dumps
/// are statistics that have suspects and no first divergence.
Json tensor_dump_config(const Summary& summary);

void show_run(const Run& run, compare::modules::View view, Screen& screen);

}  // namespace ascendtool::report::modules
