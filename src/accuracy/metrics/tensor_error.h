#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "accuracy/metrics/kernel.h"
#include "accuracy/metrics/measurement.h"
#include "base/non_finite.h"

namespace ascendtool::metrics {

/// No value of a model is lower than this, unless it is an attention mask.
inline constexpr double kMaskValue = -1e30;

/// Returns whether both sides hide a position from a softmax. Any value that is low enough does that, such as
/// -10000, -Inf, or the minimum of float16 in a float32 tensor.
inline bool are_both_masked(double target, double golden) {
  constexpr double kLowEnough = -5000;
  return golden < kMaskValue && target < kLowEnough;
}

/// Sums the error of a tensor, which is what the locator goes by in every kind of dump.
///
/// The error is the relative Euclidean distance. The golden is clamped to the range of the target's type, and
/// positions where both sides have a mask, or the same NaN or infinity, add no error. The error is infinite
/// if the sides disagree on such a value, or if only one side is all zero.
class ErrorSums {
 public:
  /// Adds a tile of finite values whose golden lies within the range of the target's type.
  void add(const PairSums& tile) {
    target_squares_ += tile.target.squares;
    golden_squares_ += tile.golden.squares;
    difference_squares_ += tile.difference_squares;
    has_target_ = has_target_ || tile.target.largest_magnitude() > 0;
    count_ += tile.count;
    largest_golden_ = std::max(largest_golden_, tile.golden.largest_magnitude());
    largest_difference_ = std::max(largest_difference_, tile.difference_max);
  }

  /// Adds any tile of finite values, given its sums. It may change `golden`.
  void add_clamped(const PairSums& tile, std::span<const double> target, std::span<double> golden,
                   double saturation) {
    if (tile.golden.largest_magnitude() <= std::min(saturation, -kMaskValue)) return add(tile);
    for (std::size_t i = 0; i < golden.size(); ++i) {
      golden[i] =
          are_both_masked(target[i], golden[i]) ? target[i] : std::clamp(golden[i], -saturation, saturation);
    }
    add(sum_pair(target.data(), golden.data(), target.size()));
  }

  /// Adds one position at which a side is NaN or infinite.
  void add_non_finite(double target, double golden) {
    if (target == golden || (std::isnan(target) && std::isnan(golden))) return;
    non_finite_differ_ = true;
    is_infinite_ |= !are_both_masked(target, golden);
  }

  void merge(const ErrorSums& other) {
    target_squares_ += other.target_squares_;
    golden_squares_ += other.golden_squares_;
    difference_squares_ += other.difference_squares_;
    has_target_ = has_target_ || other.has_target_;
    count_ += other.count_;
    largest_golden_ = std::max(largest_golden_, other.largest_golden_);
    largest_difference_ = std::max(largest_difference_, other.largest_difference_);
    non_finite_differ_ = non_finite_differ_ || other.non_finite_differ_;
    is_infinite_ = is_infinite_ || other.is_infinite_;
  }

  bool non_finite_differ() const { return non_finite_differ_; }

  double error() const {
    if (is_infinite_) return kInfinity;
    const double golden_norm = std::sqrt(golden_squares_);
    if (std::sqrt(target_squares_) <= kEpsilon && golden_norm <= kEpsilon) return 0;
    if (has_target_ != (largest_golden_ > 0)) return kInfinity;
    const double distance = std::sqrt(difference_squares_) / golden_norm;
    return std::isnan(distance) ? kInfinity : distance;  // NaN means that both sums overflowed.
  }

  ErrorTraits traits() const {
    if (error() == 0 || std::isinf(error())) return {count_};
    return {count_, std::fabs(std::sqrt(target_squares_ / golden_squares_) - 1),
            largest_difference_ / std::sqrt(golden_squares_ / count_), largest_difference_ / largest_golden_};
  }

 private:
  double target_squares_ = 0;
  double golden_squares_ = 0;
  double difference_squares_ = 0;
  double count_ = 0;
  double largest_golden_ = 0;
  double largest_difference_ = 0;
  bool has_target_ = false;  // whether it has any value but zero
  bool non_finite_differ_ = false;
  bool is_infinite_ = false;  // some of the positions that differ so are no masks
};

}  // namespace ascendtool::metrics
