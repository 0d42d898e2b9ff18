#pragma once

#include "command_line.h"
#include "console.h"

// Each takes the words behind its name, and throws an Error for what ends with exit status 2.

namespace ascendtool::cli {

ExitStatus compare_command(Arguments arguments);
/// `compare` for the dumps of PyTorch and MindSpore.
ExitStatus compare_modules_command(Arguments arguments, const Processes& processes);
ExitStatus graph_visualize_command(Arguments arguments);
ExitStatus advise_command(Arguments arguments);
ExitStatus profile_import_command(Arguments arguments);
ExitStatus profile_view_command(Arguments arguments);
ExitStatus profile_query_command(Arguments arguments);
ExitStatus profile_diff_command(Arguments arguments);
ExitStatus convert_command(Arguments arguments);
ExitStatus file_compare_command(Arguments arguments);
ExitStatus inspect_command(Arguments arguments);
ExitStatus overflow_command(Arguments arguments);

}  // namespace ascendtool::cli
