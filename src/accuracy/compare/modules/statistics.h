#pragma once

#include <cmath>
#include <optional>

#include "accuracy/compare/modules/result.h"

namespace ascendtool::compare::modules {

/// |target - golden| / |golden|: 0 if they are equal, and infinite if only the golden is 0.
inline double relative_error(double target, double golden) {
  return target == golden ? 0 : std::fabs((target - golden) / golden);
}

/// The relative error of the norms; 0 where that is no number.
inline double norm_error(const ItemPair& pair) {
  const std::optional<double> target = (*pair.target)[dump::Statistic::kNorm];
  const std::optional<double> golden = (*pair.golden)[dump::Statistic::kNorm];
  if (!target || !golden || pair.target->is_partial_sum || pair.golden->is_partial_sum) return 0;
  const double error = relative_error(*target, *golden);
  return std::isnan(error) ? 0 : error;
}

}  // namespace ascendtool::compare::modules
