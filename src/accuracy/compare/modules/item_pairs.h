#pragma once

#include "accuracy/compare/modules/result.h"
#include "accuracy/mapping/modules/name_mapping.h"

namespace ascendtool::compare::modules {

/// The table's own matching: by name, as `names` rewrites it, with backward calls counted as they appear.
mapping::Partners join_by_name(const ModuleTree& target, const ModuleTree& golden,
                               const mapping::NameMapping& names);

/// Fills `result.nodes` with the pairs of items, given its partners.
void pair_items(Result& result, const mapping::NameMapping& names);

}  // namespace ascendtool::compare::modules
