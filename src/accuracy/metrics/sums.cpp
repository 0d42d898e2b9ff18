#include "accuracy/metrics/sums.h"

#include <cmath>

#include "base/non_finite.h"

namespace ascendtool::metrics {
namespace {

double max_or_nan(double a, double b) { return std::isnan(a) || a > b ? a : b; }
double min_or_nan(double a, double b) { return std::isnan(a) || a < b ? a : b; }

/// Applies Chan's formula. Neither part may be empty.
void merge_moments(Moments& into, double count, const Moments& other, double other_count) {
  const double shift = other.sum / other_count - into.sum / count;
  into.deviations += other.deviations + shift * shift * (count * other_count / (count + other_count));
  into.sum += other.sum;
  into.squares += other.squares;
  into.min = min_or_nan(into.min, other.min);
  into.max = max_or_nan(into.max, other.max);
}

Moments moments_of(std::span<const double> values) {
  Moments moments;
  for (const double value : values) {
    moments.sum += value;
    moments.squares += value * value;
    moments.min = min_or_nan(moments.min, value);
    moments.max = max_or_nan(moments.max, value);
  }
  const double mean = moments.sum / static_cast<double>(values.size());
  for (const double value : values) moments.deviations += (value - mean) * (value - mean);
  return moments;
}

double standard_deviation(const Moments& moments, double count) {
  const bool constant = moments.min == moments.max && std::isfinite(moments.min);
  return constant ? 0 : std::sqrt(moments.deviations / count);
}

/// For close tensors, we get the dot product from the law of cosines, whose error is on the scale of their
/// difference. Rounding in float32 then cannot pull the cosine of equal tensors below 1.
double accurate_dot(const PairSums& sums) {
  const double mean_squares = sums.target.squares / 2 + sums.golden.squares / 2;
  const bool close = std::isfinite(mean_squares) && sums.difference_squares < mean_squares / 2;
  return close ? mean_squares - sums.difference_squares / 2 : sums.dot;
}

double cosine(const PairSums& sums) {
  switch (sums.cosine_case()) {
    case CosineCase::kComputed:
      return min_or_nan(
          accurate_dot(sums) / (std::sqrt(sums.target.squares) * std::sqrt(sums.golden.squares)), 1);
    case CosineCase::kOneZero: return kNaN;
    default: return 1;
  }
}

}  // namespace

void PairSums::merge(const PairSums& other) {
  if (other.count == 0) return;
  if (count == 0) {
    *this = other;
    return;
  }
  merge_moments(target, count, other.target, other.count);
  merge_moments(golden, count, other.golden, other.count);
  count += other.count;
  dot += other.dot;
  difference_squares += other.difference_squares;
  difference_sum += other.difference_sum;
  difference_max = max_or_nan(difference_max, other.difference_max);
  relative_sum += other.relative_sum;
  relative_max = max_or_nan(relative_max, other.relative_max);
}

CosineCase PairSums::cosine_case() const {
  if (count == 1) return CosineCase::kSingleElement;
  if (std::sqrt(target.squares) <= kEpsilon && std::sqrt(golden.squares) <= kEpsilon)
    return CosineCase::kBothZero;
  return target.squares == 0 || golden.squares == 0 ? CosineCase::kOneZero : CosineCase::kComputed;
}

Metrics PairSums::metrics() const {
  const double golden_norm = std::sqrt(golden.squares);
  return {
      .cosine_similarity = cosine(*this),
      .max_absolute_error = difference_max,
      .accumulated_relative_error = relative_sum,
      .relative_euclidean_distance =
          golden_norm <= kEpsilon ? 0 : std::sqrt(difference_squares) / golden_norm,
      .kullback_leibler_divergence = kNaN,
      .my_mean = target.sum / count,
      .my_standard_deviation = standard_deviation(target, count),
      .golden_mean = golden.sum / count,
      .golden_standard_deviation = standard_deviation(golden, count),
      .mean_absolute_error = difference_sum / count,
      .root_mean_square_error = std::sqrt(difference_squares / count),
      .max_relative_error = relative_max,
      .mean_relative_error = relative_sum / count,
  };
}

PairSums sum_non_finite(std::span<const double> target, std::span<const double> golden) {
  if (target.empty()) return {};
  PairSums sums{.count = static_cast<double>(target.size()),
                .target = moments_of(target),
                .golden = moments_of(golden)};
  for (std::size_t i = 0; i < target.size(); ++i) {
    const double difference = std::fabs(target[i] - golden[i]);
    const double relative = std::fabs(golden[i]) > kEpsilon ? std::fabs(target[i] / golden[i] - 1) : 0;
    sums.dot += target[i] * golden[i];
    sums.difference_squares += difference * difference;
    sums.difference_sum += difference;
    sums.difference_max = max_or_nan(sums.difference_max, difference);
    sums.relative_sum += relative;
    sums.relative_max = max_or_nan(sums.relative_max, relative);
  }
  return sums;
}

void SideSummary::merge(const SideSummary& other) {
  count += other.count;
  sum += other.sum;
  min = min_or_nan(min, other.min);
  max = max_or_nan(max, other.max);
}

void KlSums::merge(const KlSums& other) {
  p += other.p;
  q += other.q;
  excess += other.excess;
}

double KlSums::kullback_leibler() const { return max_or_nan((excess + (p - q)) / p + std::log(q / p), 0); }

}  // namespace ascendtool::metrics
