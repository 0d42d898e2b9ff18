#pragma once

#include <limits>
#include <span>

#include "accuracy/metrics/measurement.h"

namespace ascendtool::metrics {

/// Holds sums over the values of one side.
struct Moments {
  double sum = 0;
  double squares = 0;
  double deviations = 0;  ///< the sum of squared distances from the mean
  double min = std::numeric_limits<double>::infinity();
  double max = -std::numeric_limits<double>::infinity();

  double largest_magnitude() const { return max > -min ? max : -min; }
};

/// Nine of the metrics follow from these sums. The sums of parts can be merged, so tiles can be processed in
/// any order. Every maximum and minimum propagates NaN.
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
  /// Returns all metrics except the Kullback-Leibler divergence, which is left NaN.
  Metrics metrics() const;
};

/// Sums pairs in which at least one value is NaN or infinite. SIMD maxima would lose such values.
PairSums sum_non_finite(std::span<const double> target, std::span<const double> golden);

/// We need these facts about a whole side before we can map its values to probabilities.
struct SideSummary {
  double count = 0;
  double sum = 0;
  double min = std::numeric_limits<double>::infinity();
  double max = -std::numeric_limits<double>::infinity();

  void merge(const SideSummary& other);
};

/// Holds sums over the unnormalised probabilities p of the target and q of the golden.
struct KlSums {
  double p = 0;
  double q = 0;
  /// This is the sum of p ln(p / q) - (p - q). No such term is negative, so nothing cancels.
  double excess = 0;

  void merge(const KlSums& other);
  double kullback_leibler() const;
};

}  // namespace ascendtool::metrics
