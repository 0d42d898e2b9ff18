#pragma once

#include <functional>

#include "command_line.h"
#include "console.h"

namespace ascendtool::cli {

/// Declares --mpi. `run_on_processes` acts on it.
void declare_mpi(CommandLine& line);

/// Runs `command`; with --mpi among the arguments, as one process of many. MPI starts before the arguments
/// are parsed, so that only rank 0 prints an error.
ExitStatus run_on_processes(Arguments arguments, const std::function<ExitStatus(const Processes&)>& command);

}  // namespace ascendtool::cli
