#pragma once

#include <string>
#include <vector>

#include "accuracy/mapping/modules/suggest/outline.h"

namespace ascendtool::mapping {

struct ModulePair {
  // These are positions in the two outlines.
  std::size_t target = 0;
  std::size_t golden = 0;
  std::string doubt;  ///< empty if the evidence is clear
};

/// Pairs the modules of two models, each at most once. A module without a convincing partner stays unpaired.
std::vector<ModulePair> align_outlines(const Outline& target, const Outline& golden);

}  // namespace ascendtool::mapping
