#pragma once

#include "command_line.h"
#include "console.h"

namespace ascendtool::cli {

/// Runs what the program's arguments ask for. Throws an Error for what ends with exit status 2.
ExitStatus run_command(Arguments arguments);

}  // namespace ascendtool::cli
