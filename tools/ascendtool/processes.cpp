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
  return std::find(arguments.begin(), end, "--mpi") != end && !asks_for_help(arguments);
}

Identity own_identity() {
  utsname system{};
  ::uname(&system);
  return {release_name(), std::string(simd_target_name()), system.nodename};
}

/// Under a launcher that it cannot talk to, each process takes itself for the only one, and would do the
/// whole job.
void require_company(const Transport& transport) {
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
  require_company(*process.transport);
  Peers peers(std::move(process.transport), own_identity());
  const Processes processes{&peers, std::max(usable_cores() / process.sharing_cores, 1U)};
  forbid_colour();  // mpirun makes stdout a terminal, wherever its own goes
  if (peers.is_leader()) return command(processes);
  // A helper that ended with an error would have the launcher kill rank 0 before that has said why.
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

ExitStatus run_on_processes(Arguments arguments, const std::function<ExitStatus(const Processes&)>& command) {
  if (!asks_for_mpi(arguments)) return command({});
  if constexpr (kHasMpi) return run_with_peers(start_mpi(), command);
  fail("--mpi: this ascendtool was built without MPI; leave the flag out, or build it with Open MPI");
}

}  // namespace ascendtool::cli
