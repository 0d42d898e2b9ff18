#pragma once

#include <cstdint>
#include <optional>

#include "ascendtool/metrics.h"

namespace ascendtool::metrics {

/// Golden values no larger than this have no relative error, and a norm no larger counts as zero.
inline constexpr double kEpsilon = 0x1p-52;
/// The least share that an element has in the distributions of the Kullback-Leibler divergence.
inline constexpr double kLeastShare = 0x1p-23;

/// Where the cosine is set by convention rather than computed.
enum class CosineCase : std::uint8_t { kComputed, kSingleElement, kBothZero, kOneZero };

/// All that is known of one pair of tensors.
struct Measurement {
  Metrics values;
  CosineCase cosine_case = CosineCase::kComputed;
  /// What the first divergence goes by: the relative Euclidean distance, without the positions where both
  /// sides hold the same non-finite value, and with the golden clamped to the range of target's type.
  /// Infinite if a non-finite value has no match, or if only one side is all zero.
  double error = 0;
  /// The metrics of the finite positions alone, where there are others and the two sides agree on them.
  std::optional<Metrics> finite_values;
};

}  // namespace ascendtool::metrics
