#include "accuracy/metrics/closeness.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "accuracy/metrics/kernel.h"
#include "accuracy/metrics/tensor_error.h"
#include "accuracy/metrics/tiles.h"
#include "base/non_finite.h"

namespace ascendtool::metrics {
namespace {

struct RelativeErrors {
  double largest = 0;
  std::int64_t within_one_thousandth = 0;
  std::int64_t within_five_thousandths = 0;

  void merge(const RelativeErrors& other) {
    largest = std::max(largest, other.largest);
    within_one_thousandth += other.within_one_thousandth;
    within_five_thousandths += other.within_five_thousandths;
  }
};

/// msprobe computes these errors in the tensors' own precision, which decides how elements on a threshold
/// count. Errors are not negative, so their bit patterns have the same order as their values. We take the
/// maximum of the bits, because the compiler vectorises that but not a maximum of floats.
template <class Real, class Bits>
RelativeErrors relative_errors(std::span<const double> target, std::span<const double> golden) {
  Bits largest = 0;
  Bits within_one = 0;
  Bits within_five = 0;
  for (std::size_t i = 0; i < target.size(); ++i) {
    const Real offset = static_cast<Real>(golden[i]) == 0 ? std::numeric_limits<Real>::epsilon() : 0;
    const Real g = static_cast<Real>(golden[i]) + offset;
    const Real error = std::fabs((static_cast<Real>(target[i]) + offset - g) / g);
    largest = std::max(largest, std::bit_cast<Bits>(error));
    within_one += error < static_cast<Real>(0.001) ? 1 : 0;
    within_five += error < static_cast<Real>(0.005) ? 1 : 0;
  }
  return {std::bit_cast<Real>(largest), within_one, within_five};
}

bool is_narrow_float(ElementType type) {
  return type <= ElementType::kHiFloat8 && type != ElementType::kFloat64;
}

struct ClosenessSums {
  PairSums sums;
  ErrorSums error_sums;
  RelativeErrors relative;
  std::int64_t shared_nans = 0;
  bool non_finite_differ = false;  ///< Unlike the error, msprobe ignores the sign of an infinity.

  void merge(const ClosenessSums& other) {
    shared_nans += other.shared_nans;
    sums.merge(other.sums);
    error_sums.merge(other.error_sums);
    relative.merge(other.relative);
    non_finite_differ = non_finite_differ || other.non_finite_differ;
  }

  void add(const Tile& target_tile, const Tile& golden_tile, double saturation) {
    WidePair pair(target_tile, golden_tile);
    const std::span target(pair.target.data(), pair.count);
    const std::span golden(pair.golden.data(), pair.count);
    PairSums tile = sum_pair(target.data(), golden.data(), target.size(), target_tile.upcoming);
    if (!std::isfinite(tile.target.squares + tile.golden.squares)) {
      zero_non_finite(target, golden);
      tile = sum_pair(target.data(), golden.data(), target.size());
    }
    sums.merge(tile);
    relative.merge(is_narrow_float(target_tile.type) && is_narrow_float(golden_tile.type)
                       ? relative_errors<float, std::int32_t>(target, golden)
                       : relative_errors<double, std::int64_t>(target, golden));
    error_sums.add_clamped(tile, target, golden, saturation);
  }

  double cosine() const {
    const double target_norm = std::sqrt(sums.target.squares);
    const double golden_norm = std::sqrt(sums.golden.squares);
    if (target_norm <= kEpsilon && golden_norm <= kEpsilon) return 1;
    if (target_norm <= kEpsilon || golden_norm <= kEpsilon) return std::numeric_limits<double>::quiet_NaN();
    return std::clamp(sums.dot / target_norm / golden_norm, -1.0, 1.0);
  }

 private:
  void zero_non_finite(std::span<double> target, std::span<double> golden) {
    for (std::size_t i = 0; i < target.size(); ++i) {
      if (std::isfinite(target[i]) && std::isfinite(golden[i])) continue;
      non_finite_differ = non_finite_differ || std::fpclassify(target[i]) != std::fpclassify(golden[i]);
      shared_nans += std::isnan(target[i]) && std::isnan(golden[i]) ? 1 : 0;
      error_sums.add_non_finite(target[i], golden[i]);
      target[i] = golden[i] = 0;
    }
  }
};

}  // namespace

Closeness measure_closeness(const TensorView& target, const TensorView& golden, double saturation,
                            Workers& workers) {
  const PairWalk walk(target, golden, target.count(), resident_budget(workers.jobs()));
  const auto whole = sum_tiles<ClosenessSums>(
      walk, workers, [&](ClosenessSums& sums, const Tile& a, const Tile& b) { sums.add(a, b, saturation); });
  return {
      .non_finite_differ = whole.non_finite_differ,
      .cosine = whole.cosine(),
      .distance = std::sqrt(whole.sums.difference_squares),
      .max_absolute_error = whole.sums.difference_max,
      .max_relative_error = whole.relative.largest,
      .within_one_thousandth = static_cast<double>(whole.relative.within_one_thousandth) / whole.sums.count,
      .within_five_thousandths =
          static_cast<double>(whole.relative.within_five_thousandths) / whole.sums.count,
      .is_all_nan = whole.shared_nans == target.count(),
      .error = whole.error_sums.error(),
      .traits = whole.error_sums.traits()};
}

}  // namespace ascendtool::metrics
