#pragma once

#include "accuracy/mapping/modules/rules/layer_mapping.h"

namespace ascendtool::mapping {

struct Suggestion {
  LayerMapping mapping;
  // These count the target's modules. Each counts once, however often it is called.
  std::size_t paired = 0;
  std::size_t modules = 0;
};

/// Infers which modules of two models are the same, and expresses that in few rules. It uses nesting, order,
/// shapes and statistics. Names are only the weakest hint.
Suggestion suggest_mapping(const ModuleTree& target, const ModuleTree& golden);

}  // namespace ascendtool::mapping
