#pragma once

#include "accuracy/mapping/modules/layer_mapping.h"

namespace ascendtool::mapping {

struct Suggestion {
  LayerMapping mapping;
  // Of the target's modules, each counted once however often it is called.
  std::size_t paired = 0;
  std::size_t modules = 0;
};

/// Infers which modules of two models are the same from nesting, order, shapes and statistics, with names
/// only as a last hint, and writes that down in few rules.
Suggestion suggest_mapping(const ModuleTree& target, const ModuleTree& golden);

}  // namespace ascendtool::mapping
