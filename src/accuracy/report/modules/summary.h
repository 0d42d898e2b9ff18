#pragma once

#include <string>

#include "accuracy/compare/modules/run.h"
#include "base/report/screen.h"

namespace ascendtool::report::modules {

using compare::modules::Result;
using compare::modules::Run;
using compare::modules::Summary;

/// The answer in a sentence, the same on the terminal and on the page.
std::string headline_of(const Summary& summary);

void show_run(const Run& run, compare::modules::View view, Screen& screen);

}  // namespace ascendtool::report::modules
