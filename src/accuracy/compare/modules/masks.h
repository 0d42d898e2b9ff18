#pragma once

#include <unordered_set>

#include "accuracy/compare/modules/result.h"

namespace ascendtool::compare::modules {

/// An attention mask holds minus infinity, the least number of its type, or a number such as -1e9.
bool has_mask_value(const dump::Item& item);

/// Returns the tensors of a dump whose only extreme values were put there on purpose: masks, and scores that
/// a mask was applied to. A minus infinity that a call computed from ordinary values is not among them.
std::unordered_set<const dump::Item*> find_masked_tensors(const ModuleTree& tree);

}  // namespace ascendtool::compare::modules
