#pragma once

#include <span>
#include <string>

#include "accuracy/compare/run.h"
#include "accuracy/convert/convert.h"
#include "accuracy/convert/overflow.h"

// These functions produce output for programs. docs/dump-tools.md describes each format.

namespace ascendtool::report {

std::string summary_json(const convert::Conversion& conversion);
std::string summary_json(const convert::Inspection& inspection);
/// `files` are the paths that were written.
std::string summary_json(const convert::OverflowAnalysis& analysis, std::span<const std::string> files);

// These write msaccucmp's text files, and return the path.

std::string write_overflow_summary(const convert::OverflowAnalysis& analysis, const std::string& folder);
/// The run must be a comparison of two files.
std::string write_file_result(const compare::Run& run, const std::string& folder);

}  // namespace ascendtool::report
