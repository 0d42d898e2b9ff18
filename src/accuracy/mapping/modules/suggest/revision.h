#pragma once

#include <vector>

#include "accuracy/mapping/modules/suggest/alignment.h"
#include "accuracy/mapping/modules/suggest/evidence.h"

namespace ascendtool::mapping {

/// Goes over an alignment from the bottom up. From the top, a container is paired before its contents are
/// known; and where two models group their layers differently, the likeliest container is still a wrong one.
/// The innermost pairs hold all the same, and tell which leaves were overlooked and which containers are one.
std::vector<ModulePair> revise(const Outline& target, const Outline& golden,
                               const std::vector<ModulePair>& pairs, const Comparable& comparable);

}  // namespace ascendtool::mapping
