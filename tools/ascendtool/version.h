#pragma once

#include <string>

namespace ascendtool::cli {

inline constexpr bool kHasMpi = ASCENDTOOL_HAS_MPI != 0;

/// Returns a text such as "0.1.0, commit 0123456789ab".
std::string release_name();

/// Returns what `--version` prints.
std::string version_line();

}  // namespace ascendtool::cli
