#include "version.h"

#include <fmt/core.h>

#include "tensor/tile_kernels.h"

namespace ascendtool::cli {

/// cmake/WriteCommit.cmake generates the definition.
extern const char* const kCommit;

std::string release_name() { return fmt::format("{}, commit {}", ASCENDTOOL_VERSION, kCommit); }

std::string version_line() {
  return fmt::format("ascendtool {} (commit {}, SIMD {}, {} MPI)\n", ASCENDTOOL_VERSION, kCommit,
                     simd_target_name(), kHasMpi ? "with" : "without");
}

}  // namespace ascendtool::cli
