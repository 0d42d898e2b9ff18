#pragma once

#include <vector>

#include "accuracy/mapping/modules/suggest/alignment.h"
#include "accuracy/mapping/modules/suggest/evidence.h"

namespace ascendtool::mapping {

/// Revises an alignment from the bottom up. The top-down pass pairs a container before its contents are
/// known, and if two models group their layers differently, even the likeliest container is wrong. The
/// innermost pairs are still right, and they show which leaves were missed and which containers correspond.
std::vector<ModulePair> revise(const Outline& target, const Outline& golden,
                               const std::vector<ModulePair>& pairs, const UsableEvidence& usable);

/// Deep in a model, rounding errors can grow until siblings of one shape resemble each other more than their
/// partners. If a few instances pair their leaves differently from most instances with the same names, they
/// are changed to follow the majority, unless their own values clearly disagree.
void apply_majority_vote(const Outline& target, const Outline& golden, const UsableEvidence& usable,
                         std::vector<ModulePair>& pairs);

}  // namespace ascendtool::mapping
