#pragma once

#include "accuracy/mapping/modules/rules/layer_mapping.h"

// A rule such as `qkv_proj: q_proj+k_proj+v_proj` pairs one layer with several. The several get a node that
// stands for them together, with their weights and outputs side by side. It is then matched like any other.

namespace ascendtool::mapping {

/// Adds the joined nodes that the rules ask for, to either tree. Returns whether it added any. The scopes are
/// then out of date.
bool add_joined_layers(const LayerMapping& mapping, ModuleTree& target, const Scopes& target_scopes,
                       ModuleTree& golden, const Scopes& golden_scopes);

}  // namespace ascendtool::mapping
