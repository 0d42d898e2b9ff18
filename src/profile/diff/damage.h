#pragma once

#include <span>
#include <vector>

#include "base/report/completeness.h"
#include "profile/diff/pairing.h"

// These functions decide which of the readers' warnings can have changed the measure. Damage to any other
// file, such as a memory table, does not concern the gate.

namespace ascendtool::profile {

bool has_damaged_kernels(const CaptureOverview& capture);

void add_damage_of_captures(std::span<const RankRuns> ranks, Measure measure, std::vector<Gap>& gaps);

/// `warnings` are all those of one side. This looks at those that belong to none of its captures: a capture
/// of which nothing could be read, or an output of msprof-analyze.
void add_damage_beside_captures(const Overview& overview, std::span<const Warning> warnings,
                                std::vector<Gap>& gaps);

}  // namespace ascendtool::profile
