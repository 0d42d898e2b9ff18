#pragma once

#include <string>

#include "accuracy/compare/advisor.h"
#include "accuracy/compare/run.h"
#include "accuracy/compare/scan.h"

// The result files that scripts written for msaccucmp read. Each function returns the path that it wrote.

namespace ascendtool::report {

std::string write_result_csv(const compare::Run& run, const compare::Result& result,
                             const std::string& folder, Workers& workers);
std::string write_mapping_csv(const compare::Result& result, const std::string& folder);
std::string write_scan_csv(const compare::Scan& scan, const std::string& folder);
std::string write_advice(const compare::Advice& advice, const std::string& folder);

/// The cell of the column OverFlow.
const char* overflow_text(const compare::Row& row);
/// `*` for a side that lacks the operator.
std::string label_or_star(const std::string& label);

}  // namespace ascendtool::report
