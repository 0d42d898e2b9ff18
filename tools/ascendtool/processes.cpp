#include "processes.h"

#include <sys/utsname.h>

#include <algorithm>
#include <cstdlib>

#include "base/parallel/peers.h"
#include "base/text/text.h"
#include "mpi_transport.h"
#include "tensor/tile_kernels.h"
#include "version.h"

namespace ascendtool::cli {
namespace {

bool asks_for_mpi(Arguments arguments) {
  const auto end = std::ranges::find(arguments, "--");
  return std::find(arguments.begin(), end, "--mpi") != end;
}

Identity own_identity() {
  utsname system{};
  ::uname(&system);
  return {release_name(), std::string(simd_target_name()), system.nodename};
}

/// If the launcher belongs to a different MPI, each process believes that it is the only one, and would do
/// the whole job.
void require_matching_launcher(const Transport& transport) {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    const char* const launched = std::getenv(name);
    if (transport.process_count() > 1 || launched == nullptr) continue;
    if (parse_integer(launched).value_or(1) == 1) return;
    fail(
        "--mpi: {} is {}, but MPI sees one process; start it with the mpirun of its own MPI, or with srun "
        "--mpi=pmix",
        name, launched);
  }
}

ExitStatus run_with_peers(MpiProcess process, const std::function<ExitStatus(const Processes&)>& command) {
  require_matching_launcher(*process.transport);
  Peers peers(std::move(process.transport), own_identity());
  const Processes processes{&peers, std::max(usable_cores() / process.sharing_cores, 1U)};
  // Under mpirun stdout is always a terminal, even if mpirun's own output goes to a file.
  disable_colour();
  if (peers.is_coordinator()) return command(processes);
  // If a worker process exited with an error, the launcher would kill rank 0 before it could print the cause.
  try {
    command(processes);
  } catch (const std::exception& error) {
    peers.decline(error.what());
  }
  return ExitStatus::kDone;
}

}  // namespace

void declare_mpi(CommandLine& line) {
  line.flag("--mpi", "share the work among the ranks of mpirun or srun, over a shared file system");
}

ExitStatus run_on_processes(const CommandLine& line, Arguments arguments,
                            const std::function<ExitStatus(const Processes&)>& command) {
  if (!line.declares("--mpi") || !asks_for_mpi(arguments)) return command({});
  if constexpr (kHasMpi) return run_with_peers(start_mpi(), command);
  fail("--mpi: this ascendtool was built without MPI; leave the flag out, or build it with Open MPI");
}

}  // namespace ascendtool::cli
