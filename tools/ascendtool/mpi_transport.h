#pragma once

#include <memory>

#include "base/parallel/peers.h"

namespace ascendtool::cli {

struct MpiProcess {
  std::unique_ptr<Transport> transport;  ///< Destroying it finalizes MPI.
  /// The number of processes of the job that may run on the same cores as this one, including itself.
  unsigned sharing_cores = 1;
};

/// Call this at most once in a process. Throws an Error if MPI does not allow threads.
MpiProcess start_mpi();

}  // namespace ascendtool::cli
