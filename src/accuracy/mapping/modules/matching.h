#pragma once

#include "accuracy/mapping/modules/rules/layer_mapping.h"
#include "accuracy/mapping/modules/tree/tree.h"

namespace ascendtool::mapping {

/// Matches equal names that have equal ancestors. If one side's nesting is only implied, the ancestors are
/// ignored.
Partners match_by_name(const ModuleTree& target, const ModuleTree& golden);

/// Matches modules by name, and APIs by their order among the calls of one function in a module. An extra
/// call therefore does not shift the other matches.
Partners match_fuzzily(const ModuleTree& target, const ModuleTree& golden);

/// Matches the k-th call in a translated scope with the k-th call in the golden's scope. The members of a
/// joined node have its partner.
Partners match_by_scope(const ModuleTree& target, const Scopes& target_scopes, const ModuleTree& golden,
                        const Scopes& golden_scopes, const LayerMapping& mapping);

/// Maps each golden node to the last target node that has it as its partner.
Partners reversed(const Partners& partners, const ModuleTree& target, const ModuleTree& golden);

}  // namespace ascendtool::mapping
