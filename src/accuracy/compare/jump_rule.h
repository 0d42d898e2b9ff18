#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "base/stable_sort.h"

// What the first divergence has in common for operator dumps and framework dumps.

namespace ascendtool::compare {

/// An error is a jump if it is this many times the largest before it, and above the floor.
inline constexpr double kJumpFactor = 2;
inline constexpr double kBFloat16Floor = 0x1p-4;
inline constexpr double kUsualFloor = 0x1p-7;
/// Without a jump, a final error above this has accumulated.
inline constexpr double kAccumulatedLimit = 0.05;

/// The positions of the up to three steps whose `error` rises most above their `earlier` one, largest first.
template <class Step>
std::vector<std::size_t> find_suspects(const std::vector<Step>& steps, double floor) {
  constexpr std::size_t kMostSuspects = 3;
  constexpr double kLeastScore = 1.001;  // above 1, so that a copy of the worst tensor so far is no suspect
  const auto score = [&](std::size_t i) { return steps[i].error / std::max(steps[i].earlier, floor / 8); };
  std::vector<std::size_t> suspects;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (score(i) > kLeastScore) suspects.push_back(i);
  }
  sort_stably(suspects, std::greater(), score);
  suspects.resize(std::min(suspects.size(), kMostSuspects));
  return suspects;
}

}  // namespace ascendtool::compare
