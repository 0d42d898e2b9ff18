#pragma once

#include <span>
#include <string>

#include "accuracy/convert/convert.h"
#include "accuracy/convert/overflow.h"
#include "base/io/audience.h"

// These functions produce output for programs. docs/dump-tools.md describes each format.

namespace ascendtool::report {

std::string summary_json(const convert::Conversion& conversion);
std::string summary_json(const convert::Inspection& inspection);
/// `files` are the paths that were written.
std::string summary_json(const convert::OverflowAnalysis& analysis, std::span<const std::string> files);

/// Writes msaccucmp's text file, and returns its path.
std::string write_overflow_summary(const convert::OverflowAnalysis& analysis, const std::string& folder,
                                   const Audience& audience);

}  // namespace ascendtool::report
