#pragma once

#include <functional>

#include "command_line.h"
#include "console.h"

namespace ascendtool::cli {

/// Declares --mpi. `run_on_processes` acts on it.
void declare_mpi(CommandLine& line);

/// Runs `command`. If `line` declares --mpi and the arguments have it, the command runs as one process of
/// many. MPI starts before the arguments are parsed, so that only rank 0 prints a usage error.
ExitStatus run_on_processes(const CommandLine& line, Arguments arguments,
                            const std::function<ExitStatus(const Processes&)>& command);

}  // namespace ascendtool::cli
