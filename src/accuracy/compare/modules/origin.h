#pragma once

#include <span>

#include "accuracy/compare/modules/result.h"

// One rank's error reaches the others through collectives, and the next step through the weights.

namespace ascendtool::compare::modules {

inline bool is_communication(const Node& node) { return node.name.starts_with("Distributed"); }

/// A dump of the level L0 has no APIs, so it does not show a collective.
inline bool hides_calls(const ModuleTree& tree, NodeId id) {
  return !tree[id].parts.is_api && tree.source.level == "L0";
}

/// The result must have its diagnosis.
std::optional<Onset> find_error_onset(const Result& result, const diagnosis::Comparison& comparison);

/// Returns nothing if the result has a fault, or no number for its step.
std::optional<EarlierStep> describe_for_next_step(const Result& result,
                                                  const diagnosis::Comparison& comparison);

// These return the result in which the error or the NaN began, or null if no result has one.
const Summary* find_origin(std::span<const Summary> results);
const Summary* find_overflow_origin(std::span<const Summary> results);

}  // namespace ascendtool::compare::modules
