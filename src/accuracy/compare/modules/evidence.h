#pragma once

#include <string>

#include "accuracy/compare/modules/result.h"
#include "accuracy/diagnosis/comparison.h"

// The locator asks more of a framework dump than its errors. These functions read that from the nodes.

namespace ascendtool::compare::modules {

inline NodeId node_id(const diagnosis::Step& step) { return static_cast<NodeId>(step.id); }

/// Fills in the errors, the roles and the replays of the pairs, and the run's types.
void add_pair_evidence(const Result& result, diagnosis::Comparison& comparison);

/// Marks the pairs that the model was fed, and where each step of generation starts. They must have their
/// errors.
void mark_model_inputs(const Result& result, diagnosis::Comparison& comparison);

/// Says how an input of the model differs. It is empty if only its error tells that.
std::string describe_differing_input(const Result& result, NodeId id, const ItemPair& items,
                                     const diagnosis::Pair& pair);

/// Returns the first call that drops values at random, or kNoNode.
NodeId find_active_dropout(const ModuleTree& tree);

/// Returns a text such as "None", "0.5" or "a tensor of shape [2, 8]". The item may be null.
std::string describe_item(const dump::Item* item);

/// Marks the steps that choose experts or tokens, those whose partner is another call, and those whose own
/// calls were all checked.
void add_step_evidence(const Result& result, diagnosis::Comparison& comparison);

/// Says in words how the arguments of a node differ from its partner's, apart from the values of its floats.
/// Returns an empty text if they do not.
std::string describe_differing_argument(const Result& result, NodeId id);

}  // namespace ascendtool::compare::modules
