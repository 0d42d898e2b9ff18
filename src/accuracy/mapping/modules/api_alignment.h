#pragma once

#include "accuracy/mapping/modules/tree/tree.h"

namespace ascendtool::mapping {

/// Pairs the APIs of each two matched modules again, and those of the two top levels. APIs are numbered
/// through the whole run, so one more call would otherwise give each later name to another call. If
/// `ignores_families` is set, `Torch.add` may pair with `Tensor.add`.
void align_apis(const ModuleTree& target, const ModuleTree& golden, bool ignores_families,
                Partners& partners);

}  // namespace ascendtool::mapping
