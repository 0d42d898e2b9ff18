#pragma once

#include <string>
#include <vector>

#include "profile/read/capture_files.h"
#include "profile/read/cluster_files.h"

namespace ascendtool::profile {

struct Discovery {
  std::vector<CaptureFiles> captures;
  /// Each output of msprof-analyze is a folder, or one file.
  Paths cluster_outputs;
  std::vector<Warning> warnings;
};

/// Searches each path to any depth. A capture that several paths or links reach is found once. Throws a
/// FileError for a path that does not exist.
Discovery discover(const Paths& paths);

}  // namespace ascendtool::profile
