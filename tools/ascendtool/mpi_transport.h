#pragma once

#include <memory>

#include "base/parallel/transport.h"

namespace ascendtool::cli {

struct MpiProcess {
  std::unique_ptr<Transport> transport;  ///< MPI ends with it
  /// How many processes of the job may run on the same cores as this one, itself included.
  unsigned sharing_cores = 1;
};

/// Once in a process. Throws an Error.
MpiProcess start_mpi();

}  // namespace ascendtool::cli
