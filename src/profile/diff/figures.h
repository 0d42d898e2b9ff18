#pragma once

#include "profile/diff/diff.h"
#include "profile/diff/pairing.h"

// These functions compute the figures of a Diff from paired ranks. Each reads `diff.measure`, and uses only
// the pairs that have its table on both sides. Repeated captures are averaged.

namespace ascendtool::profile {

/// Where steps decide, a kernel table that is damaged or has no steps to be divided by is left out.
bool has_comparable_kernels(const CaptureOverview& capture, Measure measure);

void compare_steps(const RankPairs& pairs, Diff& diff);
void compare_kernels(const RankPairs& pairs, Diff& diff);
void compare_memory(const RankPairs& pairs, Diff& diff);

}  // namespace ascendtool::profile
