#pragma once

#include <cstddef>
#include <optional>

#include "accuracy/metrics/sums.h"
#include "tensor/lookahead.h"

// These loops run over one decoded pair of tiles, on the best SIMD target of this CPU. `count` must not be 0.
// They prefetch `upcoming` while they compute.

namespace ascendtool::metrics {

/// The sum is approximate. If a value is not finite, the sum is not finite either, and the extremes are
/// meaningless.
SideSummary summarise_side(const float* values, std::size_t count, CacheLines upcoming = {});

/// Returns nothing if float32 would be inaccurate: a value is not finite, or the values of one side are very
/// large, very small or widely spread.
std::optional<PairSums> sum_pair(const float* target, const float* golden, std::size_t count,
                                 CacheLines upcoming = {});

/// If a value is not finite, its side's sum of squares is not finite either, and all other results are
/// meaningless.
PairSums sum_pair(const double* target, const double* golden, std::size_t count, CacheLines upcoming = {});

/// Maps a value to the unnormalised probability (value - min) * scale, but to no less than `min_probability`,
/// which is positive.
struct ProbabilityScale {
  float min = 0;
  float scale = 1;
  float min_probability = kMinProbability;
};

/// The values must be finite.
KlSums sum_kl_terms(const float* target, ProbabilityScale target_scale, const float* golden,
                    ProbabilityScale golden_scale, std::size_t count, CacheLines upcoming = {});

}  // namespace ascendtool::metrics
