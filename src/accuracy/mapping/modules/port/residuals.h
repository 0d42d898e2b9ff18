#pragma once

#include "accuracy/mapping/modules/tree/tree.h"

// vLLM's layers pass (hidden, residual) on and leave the addition to the next norm, where other code passes
// the sum on.

namespace ascendtool::mapping {

/// Where a module has two such tensors and its partner has one, this gives it a further item for their sum.
void add_residual_sums(ModuleTree& target, ModuleTree& golden, const Partners& partners);

/// Returns the second input of a module that adds it to the first and also returns that sum, or null.
const dump::Item* added_residual(const Node& module);

}  // namespace ascendtool::mapping
