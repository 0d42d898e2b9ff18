#pragma once

#include <vector>

#include "accuracy/mapping/modules/suggest/alignment.h"

namespace ascendtool::mapping {

/// One layer of one model does the work of several siblings in the other.
struct FusedLayer {
  // These are positions in the two outlines. One of the lists has a single member.
  std::vector<std::size_t> targets;
  std::vector<std::size_t> goldens;
};

/// Removes the pairs of a fused layer with the module that holds its parts.
void unpair_holders_of_parts(const Outline& target, const Outline& golden, std::vector<ModulePair>& pairs);

/// Searches among the modules that `pairs` leaves over. It goes by sizes, and by which layers of one dump get
/// the same input, so a fault cannot change what it finds.
std::vector<FusedLayer> find_fused_layers(const Outline& target, const Outline& golden,
                                          const std::vector<ModulePair>& pairs);

}  // namespace ascendtool::mapping
