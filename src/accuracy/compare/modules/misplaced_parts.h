#pragma once

#include <optional>
#include <string>

#include "accuracy/compare/modules/result.h"

// A fused weight can hold all the right rows in an order that the code after it does not expect. Its output
// then equals its parts too, and the error shows only later, where a wrong rotary embedding would show.

namespace ascendtool::compare::modules {

struct FusedSuspect {
  NodeId node = kNoNode;
  bool is_misplaced = false;  ///< if not, the dump cannot tell
  std::string detail;
};

/// `shown` is the tensor of the node `id` that first has the error. This looks at the last fused layer before
/// it in the same module. It returns nothing if there is none, or if that layer's parts are used rightly.
std::optional<FusedSuspect> find_fused_suspect(const Result& result, NodeId id, const ItemPair& shown);

/// Returns the member of a joined node of the target that fails its replay, or that differs far more than the
/// others.
std::optional<NodeId> find_guilty_member(const Result& result, NodeId joined);

}  // namespace ascendtool::compare::modules
