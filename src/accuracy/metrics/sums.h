#pragma once

#include <limits>
#include <span>

#include "accuracy/metrics/measurement.h"

namespace ascendtool::metrics {

/// Of the values of one side.
struct Moments {
  double sum = 0;
  double squares = 0;
  double deviations = 0;  ///< the sum of squared distances from the mean
  double min = std::numeric_limits<double>::infinity();
  double max = -std::numeric_limits<double>::infinity();

  double largest_magnitude() const { return max > -min ? max : -min; }
};

/// What nine of the metrics follow from. Those of parts merge into those of the whole, so tiles can be taken
/// in any order; every maximum and minimum propagates NaN.
struct PairSums {
  double count = 0;
  Moments target;
  Moments golden;
  double dot = 0;
  double difference_squares = 0;
  double difference_sum = 0;
  double difference_max = 0;
  double relative_sum = 0;
  double relative_max = 0;

  void merge(const PairSums& other);
  CosineCase cosine_case() const;
  /// All but the Kullback-Leibler divergence, which is left NaN.
  Metrics metrics() const;
};

/// For pairs of which at least one value is NaN or infinite, which SIMD maxima would lose.
PairSums sum_non_finite(std::span<const double> target, std::span<const double> golden);

/// What must be known of a whole side before its values can be turned into shares.
struct Outline {
  double count = 0;
  double sum = 0;
  double min = std::numeric_limits<double>::infinity();
  double max = -std::numeric_limits<double>::infinity();

  void merge(const Outline& other);
};

/// Over the shares p of target and q of the golden before they are divided by their sums.
struct ShareSums {
  double p = 0;
  double q = 0;
  /// Of p ln(p / q) - (p - q). No such term is negative, so nothing cancels in the sum.
  double excess = 0;

  void merge(const ShareSums& other);
  double kullback_leibler() const;
};

}  // namespace ascendtool::metrics
