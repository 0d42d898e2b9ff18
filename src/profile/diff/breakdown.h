#pragma once

#include "base/parallel/workers.h"
#include "profile/diff/diff.h"
#include "profile/diff/side_details.h"

namespace ascendtool::profile {

/// Compares below the operator type, and sets `diff.breakdowns`. A grouping covers the pairs of ranks that
/// have it on both sides.
void add_breakdowns(const RankPairs& pairs, const SideDetails& before, const SideDetails& after, Diff& diff,
                    Workers& workers);

}  // namespace ascendtool::profile
