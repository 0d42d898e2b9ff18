#pragma once

#include <optional>

#include "accuracy/metrics/kernel.h"
#include "base/parallel/workers.h"
#include "tensor/pair_walk.h"

// The Kullback-Leibler divergence is a sum over shares, and a value's share depends on its whole tensor.

namespace ascendtool::metrics {

/// Turns the values of one side into shares. A constant side gets equal ones.
class Normaliser {
 public:
  explicit Normaliser(const Outline& side);

  /// Whether the two give the same divergence, as accurately.
  bool is_like(const Normaliser& other) const;

  bool suits_float() const;
  ShareScale for_values() const;
  /// Maps values that do not suit float onto [0, 1], and returns the scale for those.
  ShareScale narrow(std::span<const double> values, float* out) const;

 private:
  float least() const { return static_cast<float>(gain_ * kLeastShare); }

  double min_;
  double range_;
  /// Brings the mean share to about 1. Any factor cancels in the end, but with like factors on both sides the
  /// divergence is not the small difference of two large logarithms, which float would lose.
  double gain_ = 1 / kLeastShare;
};

struct SharePass {
  Normaliser target;
  Normaliser golden;
  bool finite_only = false;

  bool is_like(const SharePass& other) const;
  ShareSums sum(const Tile& target_tile, const Tile& golden_tile) const;
};

/// From the sums over both whole tensors. Nothing if the shares are NaN.
std::optional<SharePass> share_pass_after(const PairSums& sums, bool finite_only);

/// From a quick look at each side, whose types must be exact in float. Nothing if a value is not finite. It
/// is nearly always like the pass that the sums will call for, and lets one walk give both.
std::optional<SharePass> foresee_share_pass(const PairWalk& walk, Workers& workers);

}  // namespace ascendtool::metrics
