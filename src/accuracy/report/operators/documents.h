#pragma once

#include <span>
#include <string>

#include "accuracy/compare/operators/run.h"
#include "accuracy/compare/operators/scan.h"

// These functions write a run as one document, for a program or a browser. docs/compare.md and docs/gates.md
// describe them.

namespace ascendtool::report::operators {

/// `files` are the paths that were written.
std::string summary_json(const compare::operators::Run& run, std::span<const std::string> files);
std::string summary_json(const compare::operators::Scan& scan, std::span<const std::string> files);

std::string junit_of(const compare::operators::Run& run);
std::string junit_of(const compare::operators::Scan& scan);

/// Returns the page of --report, which is one self-contained file.
std::string report_page(const compare::operators::Run& run);

}  // namespace ascendtool::report::operators
