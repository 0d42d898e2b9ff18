#pragma once

#include <cstdint>
#include <optional>

#include "ascendtool/metrics.h"

namespace ascendtool::metrics {

/// A golden value of at most this magnitude has no relative error, and a norm of at most this counts as zero.
inline constexpr double kEpsilon = 0x1p-52;
/// No element has a lower unnormalised probability in the distributions of the Kullback-Leibler divergence.
inline constexpr double kMinProbability = 0x1p-23;

/// Lists the cases in which the cosine is set by convention and not computed.
enum class CosineCase : std::uint8_t { kComputed, kSingleElement, kBothZero, kOneZero };

/// Says what kind of error a tensor has. Both sides' values are finite and clamped, as for ErrorSums.
struct ErrorTraits {
  double elements = 0;
  double norm_change = 0;  ///< how far the ratio of the two norms is from 1
  double peak = 0;         ///< the largest error of an element, over the golden's root mean square
  double peak_share = 0;   ///< the same error, over the golden's largest magnitude
};

/// Holds everything that was measured for one pair of tensors.
struct Measurement {
  Metrics values;
  CosineCase cosine_case = CosineCase::kComputed;
  double error = 0;  ///< as ErrorSums defines it
  ErrorTraits traits;
  /// These metrics cover only the finite positions. They are set if there are non-finite values and both
  /// sides agree on them.
  std::optional<Metrics> finite_values;
  bool is_all_nan = false;  ///< the sides agree on NaN, and have no finite value
};

}  // namespace ascendtool::metrics
