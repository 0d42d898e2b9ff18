#pragma once

#include <span>

#include "console.h"
#include "profile/model/capture.h"

// The profile commands share these functions.

namespace ascendtool::cli {

void declare_preference(CommandLine& line, profile::Source& preferred);

/// Logs each warning, and returns kSomeUnreadable if any of them means that data was lost.
ExitStatus report_warnings(std::span<const profile::Warning> warnings, Job& job);

/// Declares `--top N|all`.
void declare_top(CommandLine& line, std::string help, std::size_t& max_rows);

}  // namespace ascendtool::cli
