#pragma once

#include "accuracy/compare/operators/run.h"
#include "accuracy/compare/operators/scan.h"
#include "accuracy/report/answer.h"
#include "base/report/screen.h"

// These functions write what a person reads on the terminal. The answer comes first.

namespace ascendtool::report::operators {

/// Unlike `answer_of`, this also has words for a checkpoint, and for a single tensor, which has no diagnosis.
Answer result_answer(const compare::operators::Result& result);

void show_run(const compare::operators::Run& run, Screen& screen);
/// Shows the result of -op, or of two files.
void show_single_tensor(const compare::operators::Run& run, Screen& screen);
void show_mapping(const compare::operators::Run& run, Screen& screen);
void show_scan(const compare::operators::Scan& scan, Screen& screen);

}  // namespace ascendtool::report::operators
