#pragma once

#include <string>

#include "support/process.h"

namespace ascendtool::test {

/// Returns the gaps of a run with --json as "key: cause", joined by "; ". It expects that the gate failed for
/// them, or passed if there are none.
std::string gaps_in(const Finished& run);

}  // namespace ascendtool::test
