#pragma once

#include <optional>
#include <string>
#include <vector>

#include "accuracy/compare/modules/result.h"
#include "accuracy/replay/core/call.h"

// This turns the nodes of a tensor dump into the calls that the replay knows.

namespace ascendtool::compare::modules {

struct PlannedReplay {
  const dump::Item* checked = nullptr;  ///< the tensor that the replay vouches for
  /// Calls of one kind are each other's yardstick. The summary shows this text: "linear", "SiLU backward".
  std::string kind;
  replay::Call call;
  std::optional<replay::Call> golden;
};

/// Returns the replays of one node. It is empty if the node computes nothing, or if its own calls are
/// replayed. A call that has no formula is returned without its arguments.
std::vector<PlannedReplay> plan_replays(const Result& result, NodeId id);

/// Returns the call that dequantises a module's int8 weight to compare it with a golden of floats, if the
/// pair is such a weight and the module has its scale.
std::optional<replay::Call> plan_dequantising(const Result& result, NodeId id, const ItemPair& pair);

/// Judges by the name of the module's class.
bool is_attention(const Node& module);

/// Returns whether an argument of an API is a weight.
bool is_weight_argument(const ModuleTree& tree, NodeId id, const dump::Item& item);

/// Returns whether a call's output has the statistics of its first input. It then passed that input on, or an
/// old dumper saved the input only after the call had overwritten it.
bool returns_its_input(const Node& node);

}  // namespace ascendtool::compare::modules
