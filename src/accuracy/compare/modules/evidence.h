#pragma once

#include <string>

#include "accuracy/compare/modules/result.h"
#include "accuracy/diagnosis/comparison.h"

// The locator asks more of a framework dump than its errors. These functions read that from the nodes.

namespace ascendtool::compare::modules {

inline NodeId node_id(const diagnosis::Step& step) { return static_cast<NodeId>(step.id); }

/// Fills in the errors, the roles and the replays of the pairs, and the run's types.
void add_pair_evidence(const Result& result, diagnosis::Comparison& comparison);

/// Marks the steps that choose experts or tokens, those whose partner is another call, and those whose own
/// calls were all checked.
void add_step_evidence(const Result& result, diagnosis::Comparison& comparison);

/// Says in words how the arguments of a node differ from its partner's, apart from the values of its floats.
/// Returns an empty text if they do not.
std::string describe_differing_argument(const Result& result, NodeId id);

}  // namespace ascendtool::compare::modules
