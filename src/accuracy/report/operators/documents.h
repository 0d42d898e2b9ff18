#pragma once

#include <span>
#include <string>

#include "accuracy/compare/run.h"
#include "accuracy/compare/scan.h"

// A run as one document, for a program or a browser. docs/compare.md and docs/gates.md describe them.

namespace ascendtool::report {

/// `files` are the paths that were written.
std::string summary_json(const compare::Run& run, std::span<const std::string> files);
std::string summary_json(const compare::Scan& scan, std::span<const std::string> files);

std::string junit_of(const compare::Run& run);
std::string junit_of(const compare::Scan& scan);

/// The page of --report, which needs nothing but itself.
std::string report_page(const compare::Run& run);

}  // namespace ascendtool::report
