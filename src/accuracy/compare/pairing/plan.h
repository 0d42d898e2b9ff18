#pragma once

#include <memory>
#include <vector>

#include "accuracy/compare/pairing/pairing.h"
#include "base/parallel/job.h"

namespace ascendtool::compare {

/// Tells the kind of comparison from the options and from what the paths hold. Returns one pairing, or in
/// batch mode one for each model and device. Throws an Error.
Pairings plan_pairings(const Request& request, Job& job);

}  // namespace ascendtool::compare
