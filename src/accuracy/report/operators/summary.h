#pragma once

#include "accuracy/compare/run.h"
#include "accuracy/compare/scan.h"
#include "base/report/screen.h"

// What a person reads on the terminal, the answer first.

namespace ascendtool::report {

void show_run(const compare::Run& run, Screen& screen);
/// For two files, and for -op.
void show_single_tensor(const compare::Run& run, Screen& screen);
void show_mapping(const compare::Run& run, Screen& screen);
void show_scan(const compare::Scan& scan, Screen& screen);

}  // namespace ascendtool::report
