#pragma once

#include <string>

#include "accuracy/convert/convert.h"
#include "accuracy/convert/overflow.h"
#include "base/report/screen.h"

// These functions show results on the terminal, with the answer first.

namespace ascendtool::report {

void show_conversion(const convert::Conversion& conversion, Screen& screen);
void show_inspection(const convert::Inspection& inspection, Screen& screen);
void show_overflows(const convert::OverflowAnalysis& analysis, Screen& screen);

/// Returns a text such as "1", or "[1, 0, 0, 0]" for the status of newer cores.
std::string status_text(const dump::UnitReport& unit);

}  // namespace ascendtool::report
