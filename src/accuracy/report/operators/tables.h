#pragma once

#include <string>

#include "accuracy/compare/operators/advisor.h"
#include "accuracy/compare/operators/run.h"
#include "accuracy/compare/operators/scan.h"

// These result files keep the form that scripts written for msaccucmp expect. Each function returns the path
// that it wrote.

namespace ascendtool::report::operators {

std::string write_result_csv(const compare::operators::Run& run, const compare::operators::Result& result,
                             const std::string& folder, Workers& workers);
std::string write_mapping_csv(const compare::operators::Result& result, const std::string& folder);
std::string write_scan_csv(const compare::operators::Scan& scan, const std::string& folder);
/// The run must be a comparison of two files.
std::string write_file_result(const compare::operators::Run& run, const std::string& folder);
std::string write_advice(const compare::operators::Advice& advice, const std::string& folder);

/// Returns the cell of the column OverFlow.
const char* overflow_text(const mapping::Row& row);
/// Returns `*` for a side that lacks the operator.
std::string label_or_star(const std::string& label);

}  // namespace ascendtool::report::operators
