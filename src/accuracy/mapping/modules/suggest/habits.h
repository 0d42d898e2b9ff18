#pragma once

#include <vector>

#include "accuracy/mapping/modules/suggest/alignment.h"
#include "accuracy/mapping/modules/suggest/evidence.h"

namespace ascendtool::mapping {

/// Deep in a model, rounding can grow until siblings of one shape resemble each other more than their
/// partners. Where a few instances pair their leaves otherwise than most with the same names do, they follow
/// the majority, unless their own values clearly object.
void follow_habits(const Outline& target, const Outline& golden, const Comparable& comparable,
                   std::vector<ModulePair>& pairs);

}  // namespace ascendtool::mapping
