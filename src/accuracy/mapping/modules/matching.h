#pragma once

#include "accuracy/mapping/modules/layer_mapping.h"
#include "accuracy/mapping/modules/tree.h"

namespace ascendtool::mapping {

/// For each target node its golden partner, or kNoNode. Several may share one.
using Partners = NodeValues<NodeId>;

/// Equal names inside equal ancestors; equal names alone if a side's nesting is only implied.
Partners match_by_name(const ModuleTree& target, const ModuleTree& golden);

/// Modules by name; APIs by their order among those of one function in a module, so that an extra call costs
/// only its own match.
Partners match_fuzzily(const ModuleTree& target, const ModuleTree& golden);

/// The k-th call in a translated scope with the k-th in the golden's.
Partners match_by_scope(const ModuleTree& target, const Scopes& target_scopes, const ModuleTree& golden,
                        const Scopes& golden_scopes, const LayerMapping& mapping);

/// For each golden node, the last target node that has it as its partner.
Partners reversed(const Partners& partners, const ModuleTree& target, const ModuleTree& golden);

/// The nodes that have an entry in the order of the dump, then the others.
std::vector<NodeId> counting_order(const ModuleTree& tree);

}  // namespace ascendtool::mapping
