#pragma once

#include <optional>

#include "accuracy/metrics/kernel.h"
#include "base/parallel/workers.h"
#include "tensor/pair_walk.h"

// The Kullback-Leibler (KL) divergence treats each tensor as a probability distribution. The probability of a
// value depends on the extremes of its whole tensor, so the divergence needs its own pass.

namespace ascendtool::metrics {

/// Maps the values of one side to unnormalised probabilities. If all values are equal, so are the
/// probabilities.
class Normaliser {
 public:
  explicit Normaliser(const SideSummary& side);

  /// Returns whether the two give the same divergence with the same accuracy.
  bool is_equivalent_to(const Normaliser& other) const;

  bool is_safe_in_float() const;
  ProbabilityScale for_values() const;
  /// Maps values that are not safe in float32 onto [0, 1], and returns the scale for the mapped values.
  ProbabilityScale narrow(std::span<const double> values, float* out) const;

 private:
  float min_probability() const { return static_cast<float>(gain_ * kMinProbability); }

  double min_;
  double range_;
  /// This factor brings the mean probability to about 1. Any factor cancels in the end. But with unequal
  /// means, the divergence would be a small difference of two large logarithms, which float32 would lose.
  double gain_ = 1 / kMinProbability;
};

struct KlPass {
  Normaliser target;
  Normaliser golden;
  bool finite_only = false;

  bool is_equivalent_to(const KlPass& other) const;
  KlSums sum(const Tile& target_tile, const Tile& golden_tile) const;
};

/// Takes the sums over both whole tensors. Returns nothing if the probabilities are NaN.
std::optional<KlPass> kl_pass_from_sums(const PairSums& sums, bool finite_only);

/// Predicts the pass from a quick scan of each side, whose types must be exact in float32. Returns nothing if
/// a value is not finite. The prediction is nearly always right, and then one walk gives both the sums and
/// the divergence.
std::optional<KlPass> predict_kl_pass(const PairWalk& walk, Workers& workers);

}  // namespace ascendtool::metrics
