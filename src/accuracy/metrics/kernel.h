#pragma once

#include <cstddef>
#include <optional>

#include "accuracy/metrics/sums.h"
#include "tensor/lookahead.h"

// The SIMD loops over one decoded pair of tiles, on the best instruction set of this CPU. `count` is not 0.
// They prefetch `upcoming` on the way.

namespace ascendtool::metrics {

/// The sum is rough. If a value is not finite, neither is the sum, and the extremes mean nothing.
Outline outline_of(const float* values, std::size_t count, CacheLines upcoming = {});

/// Nothing where float lanes would not be accurate: a value is not finite, or a side is very large, small or
/// widely spread.
std::optional<PairSums> sum_pair(const float* target, const float* golden, std::size_t count,
                                 CacheLines upcoming = {});

/// If a value is not finite, neither is the sum of squares of its side, and nothing else means anything.
PairSums sum_pair(const double* target, const double* golden, std::size_t count, CacheLines upcoming = {});

/// Turns a value into its share: (value - min) * scale, raised to at least `least`, which is positive.
struct ShareScale {
  float min = 0;
  float scale = 1;
  float least = kLeastShare;
};

/// The values must be finite.
ShareSums sum_shares(const float* target, ShareScale target_scale, const float* golden,
                     ShareScale golden_scale, std::size_t count, CacheLines upcoming = {});

}  // namespace ascendtool::metrics
