#pragma once

#include <vector>

#include "fusion/contraction.h"
#include "fusion/patterns.h"

namespace ascendtool::fusion {

/// Merges each match of the pattern that shares no operator with a group and closes no cycle. Matches are
/// tried in the order of their operators' positions, compared node by node. Returns the merged matches, each
/// sorted. Throws an Error if the pattern fits in so many ways that the search passes its limit of steps.
std::vector<Positions> merge_matches(const Pattern& pattern, const Dataflow& flow, Contraction& contraction);

}  // namespace ascendtool::fusion
