#pragma once

#include <span>

#include "accuracy/mapping/modules/port/conventions.h"

namespace ascendtool::mapping {

/// A target item with its partner.
struct ItemMatch {
  const dump::Item* target = nullptr;
  const dump::Item* golden = nullptr;  ///< null if it has no partner
  NodeId golden_node = kNoNode;
  ShapeRelation shapes = ShapeRelation::kSame;
  bool is_extra = false;  ///< it has no partner because the two modules have other signatures
};

/// Two implementations of a module take their arguments in other orders and under other names. This pairs the
/// inputs and outputs again by what they are, where the two lists differ. `pairs` has each item of `target`.
void pair_by_role(const Node& target, const Node& golden, NodeId golden_id, const Conventions& conventions,
                  std::span<ItemMatch> pairs);

/// Pairs the matrices among the weights and their gradients that have no namesake, if their shapes are equal.
void pair_renamed_weights(const Node& golden, NodeId golden_id, std::span<ItemMatch> pairs);

/// One model may write `a + b` where the other writes `b + a`. This crosses the two pairs if they then agree
/// better.
void pair_operands(const Node& api, std::span<ItemMatch> pairs);

}  // namespace ascendtool::mapping
