#include "accuracy/diagnosis/jumps.h"

#include <algorithm>
#include <cmath>
#include <deque>

#include "accuracy/diagnosis/error_details.h"
#include "base/median.h"

namespace ascendtool::diagnosis {
namespace {

/// No smaller error is worth a verdict, unless the user says so.
constexpr double kLeastFloor = 0x1p-7;
/// The noise is measured on this many tensors at the start of a run.
constexpr std::size_t kNoiseSample = 24;

/// Noise enters a run in steps of at most `step`, and then raises the floor to at most `highest`.
struct NoiseBounds {
  double lowest;
  double step;
  double highest;
};
constexpr NoiseBounds kFloatNoise{kLeastFloor, kLeastFloor, 0.04};
/// Rounding a layer's weights and inputs to int8 adds up to 2%, even if no type shows that it was done.
constexpr NoiseBounds kUnknownNoise{kLeastFloor, 0.02, 0.04};
constexpr NoiseBounds kQuantisedNoise{0.04, 0.04, 0.25};

constexpr double kErrorFactor = 2;
constexpr double kShapeFactor = 3;
/// Gradients are differences of nearly equal terms, so their healthy error rises this much more steeply.
constexpr double kGradientAllowance = 4;
/// An error of e moves a share of about e of the inputs across the kink of a ReLU, and each of those gets a
/// wholly different gradient. That gives an error of about the root of e.
constexpr double kKinkFactor = 4;

/// A change of the norm is a gain if it is this share of the error. Chance gives a small tensor a larger
/// share.
constexpr double kGainShareOfError = 0.4;
/// A peak is far above the tensor's other errors, and not small beside its values.
constexpr double kPeakOverError = 15;
constexpr double kLeastPeak = 0.3;

/// Statistics of 16-bit tensors are themselves rounded, so a smaller change of the norm proves nothing.
constexpr double kLeastNormChange = 0.015;
/// A fault that keeps the norm shows first in the extremes of some later tensor, unless it is this gross.
constexpr double kGrossExtreme = 0.3;
constexpr double kExtremeFactor = 6;
/// After errors this many times smaller, no earlier fault can have been overlooked. A statistic is no more
/// exact than its type.
constexpr double kAfterExact = 1000;

/// The error of a few elements is a matter of chance, and may be this many times larger.
double chance_in(const Pair& pair) {
  return pair.shape.elements > 0 ? 1 + 4 / std::sqrt(pair.shape.elements) : 1;
}

/// A sharp softmax magnifies the rounding of a few tokens, and a larger tensor has worse ones among them.
double least_peak_of(const Pair& pair) {
  constexpr double kSmallTensor = 1 << 17;
  constexpr double kMostOverError = 200;
  const double for_size = kLeastPeak * std::sqrt(pair.shape.elements / kSmallTensor);
  return std::max(kLeastPeak, std::min({for_size, kMostOverError * pair.error.value_or(0), 1.0}));
}

double gradient_limit_after(double earlier) {
  // Unrelated values have an error of 1.4, so noise alone does not leap past this.
  constexpr double kBeyondNoise = 1.5;
  return std::min(std::max(kGradientAllowance * kErrorFactor * earlier, kKinkFactor * std::sqrt(earlier)),
                  std::max(kBeyondNoise, kShapeFactor * earlier));
}

/// Noise with few degrees of freedom moves a norm as a gain does. But then the rest of the error grows too.
bool is_rest_inherited(const Pair& pair, const ErrorLevel& earlier) {
  constexpr double kUsualGrowth = 1.2;
  const double gain = pair.shape.norm_change;
  return pair.error <= std::hypot(gain, std::max(gain, kUsualGrowth * earlier.error));
}

/// However noisy gradients are, noise does not multiply a large one by a factor far beyond all earlier
/// errors.
bool is_plain_gain(const Pair& pair, const ErrorLevel& earlier) {
  constexpr double kLeastElements = 1000;
  constexpr double kLeastGain = 0.2;
  constexpr double kShareOfError = 0.95;
  constexpr double kRise = 6;
  return pair.shape.elements >= kLeastElements &&
         pair.shape.norm_change >
             std::max({kLeastGain, kShareOfError * pair.error.value_or(0), kRise * earlier.error});
}

/// Rounding is never confined to so few places.
bool is_local(const metrics::ErrorPattern& pattern) {
  using enum metrics::PatternKind;
  return pattern.kind == kElements || (pattern.kind == kChannels && pattern.count <= 2) ||
         (pattern.kind == kRows && !pattern.is_whole_rows);
}

double worst_float_error(const Comparison& comparison, std::span<const std::uint32_t> pairs) {
  double worst = -1;
  for (const std::uint32_t position : pairs) {
    const Pair& pair = comparison.pairs[position];
    if (!pair.is_discrete && pair.role != Role::kParameter && std::isfinite(pair.error.value_or(-1)))
      worst = std::max(worst, pair.error.value_or(-1));
  }
  return worst;
}

/// Noise builds up over several steps, while the error of a fault is there at once. This returns the median
/// error before the first such leap.
double median_before_first_leap(const std::vector<double>& errors, double step) {
  std::vector<double> gradual;
  double earlier = 0;
  for (const double error : errors) {
    if (error > std::max(step, kShapeFactor * earlier)) break;
    earlier = std::max(earlier, gradual.emplace_back(error));
  }
  return gradual.empty() ? 0 : lower_median(std::move(gradual));
}

/// Files of float32 may have been computed in any type, but those of 16 bits were computed in their own.
bool is_noisier_than_its_type(const Comparison& comparison, double error) {
  constexpr double kMostRoundings = 10;
  return comparison.rounding >= rounding_of(ElementType::kFloat16) &&
         error > kMostRoundings * comparison.rounding;
}

NoiseFloor measure_noise(const Comparison& comparison, const Checkpoints& checkpoints) {
  std::vector<double> errors;
  for (const Checkpoint& checkpoint : checkpoints.all) {
    const double error = worst_float_error(comparison, checkpoints.pairs_at(checkpoint));
    if (!checkpoint.is_start && !comparison.steps[checkpoint.step].is_gradient && error >= 0)
      errors.push_back(error);
    if (errors.size() == kNoiseSample) break;
  }
  NoiseBounds bounds = comparison.is_quantised     ? kQuantisedNoise
                       : comparison.is_plain_files ? kUnknownNoise
                                                   : kFloatNoise;
  bounds.lowest = std::max(bounds.lowest, 4 * comparison.rounding);
  bounds.step = std::max(bounds.step, bounds.lowest);
  if (errors.empty()) return {bounds.lowest, comparison.is_quantised};
  const double median = lower_median(errors);
  const bool is_noisy = is_noisier_than_its_type(comparison, median);
  const double usual = is_noisy ? bounds.step : kErrorFactor * median;
  const double noise =
      std::max(std::min(usual, bounds.step), kErrorFactor * median_before_first_leap(errors, bounds.step));
  const double floor = std::clamp(noise, bounds.lowest, std::max(bounds.step, bounds.highest));
  return {floor, comparison.is_quantised || (comparison.is_plain_files && (floor > bounds.step || is_noisy))};
}

/// The same step of each layer has the same name but for its digits.
std::size_t role_in_layer(const Comparison& comparison, const Checkpoint& checkpoint) {
  const Step& step = comparison.steps[checkpoint.step];
  std::string role(step.name);
  if (step.parent != kNoStep) role += comparison.steps[step.parent].name;
  std::erase_if(role, [](char c) { return c >= '0' && c <= '9'; });
  return std::hash<std::string>()(role) + (checkpoint.is_start ? 1 : 0);
}

}  // namespace

void ErrorLevel::raise_to(const Pair& pair) {
  if (pair.is_discrete || !pair.error || !std::isfinite(*pair.error)) return;
  error = std::max(error, *pair.error);
  norm_change = std::max<double>(norm_change, pair.shape.norm_change);
  peak = std::max<double>(peak, pair.shape.peak);
}

bool may_come_from_earlier(const Pair& pair, const ErrorLevel& earlier, bool follows_trace) {
  // Statistics that are this far off may hide a much larger error in the elements.
  constexpr double kMayHideFault = 0.02;
  if (!pair.is_estimate || pair.is_fed() || !std::isfinite(pair.error.value_or(0))) return false;
  return follows_trace || (earlier.error > kMayHideFault && pair.error < kExtremeFactor * earlier.error);
}

JumpRule::JumpRule(const Comparison& comparison, const Checkpoints& checkpoints,
                   std::optional<double> tolerance, Workers& workers)
    : comparison_(comparison),
      checkpoints_(checkpoints),
      tolerance_(tolerance),
      floor_(measure_noise(comparison, checkpoints)),
      workers_(workers) {
  floor_.value = tolerance.value_or(floor_.value);
}

double JumpRule::limit_after(double earlier, bool is_gradient, bool is_estimate) const {
  const double limit = is_gradient ? gradient_limit_after(earlier) : kErrorFactor * earlier;
  if (!is_estimate) return std::max(floor_.value, limit);
  const double gross = std::max({tolerance_.value_or(kGrossExtreme), kExtremeFactor * earlier, limit});
  return std::max(floor_.value, std::min(gross, kAfterExact * std::max(earlier, comparison_.rounding)));
}

bool JumpRule::jumps(std::size_t checkpoint, std::size_t position, const ErrorLevel& earlier) {
  const Pair& pair = comparison_.pairs[position];
  const double error = pair.error.value_or(0);
  if (error <= tolerance_.value_or(0)) return false;
  if (std::isinf(error)) return true;
  const bool is_gradient = comparison_.steps[pair.step].is_gradient;
  const double chance = chance_in(pair);
  const double factor = chance * (is_gradient ? kGradientAllowance : 1);
  if (error > limit_after(chance * earlier.error, is_gradient, pair.is_estimate) &&
      error > kErrorFactor * usual_error_at(checkpoint, earlier) && !is_magnified_noise(position, earlier))
    return true;
  if (comparison_.is_plain_files && !is_gradient && leaps_from_its_neighbours(checkpoint, position, earlier))
    return true;
  return pair.is_estimate ? statistics_jump(pair, earlier, factor) : has_new_shape(position, earlier, factor);
}

/// Plain files have no replay, and the largest error so far may be that of one noisy step long ago. So a
/// smaller excess over it counts too, if the steps just before are far better, or if the error lies in a few
/// places.
bool JumpRule::leaps_from_its_neighbours(std::size_t checkpoint, std::size_t position,
                                         const ErrorLevel& earlier) {
  constexpr double kLeastExcess = 1.5;
  constexpr double kLeap = 5;
  if (comparison_.pairs[position].error <= std::max(floor_.value, kLeastExcess * earlier.error)) return false;
  if (rises_.empty()) group_by_role();
  const double rise = rises_[checkpoint].factor;
  if (rise <= kErrorFactor || holds_probabilities(comparison_, position)) return false;
  return rise > kLeap ? !is_magnified_noise(position, earlier)
                      : is_local(pattern_of(comparison_, position, workers_));
}

/// A softmax or a norm magnifies the rounding of some tokens far more than that of the others. In the shares
/// that an attention gives to its keys, those tokens can be columns too.
bool JumpRule::is_magnified_noise(std::size_t position, const ErrorLevel& earlier) const {
  constexpr double kSteepestRise = 5;
  constexpr double kSteepestForProbabilities = 10;
  const Pair& pair = comparison_.pairs[position];
  constexpr double kSteepestForAttention = 4;
  if (pair.is_attended && pair.error < std::min(kSteepestForAttention * earlier.error, kFloatNoise.highest))
    return true;
  if (pair.is_estimate ||
      pair.error >= std::min(kSteepestForProbabilities * earlier.error, kFloatNoise.highest) ||
      !comparison_.differing_argument(pair.step).empty())
    return false;
  const metrics::ErrorPattern pattern = pattern_of(comparison_, position, workers_);
  if (holds_probabilities(comparison_, position))
    return pattern.is_whole_rows || pattern.kind == metrics::PatternKind::kChannels;
  return pattern.is_whole_rows && pair.error < kSteepestRise * earlier.error;
}

bool JumpRule::shows_some_fault(const Pair& pair, const ErrorLevel& earlier) const {
  constexpr double kLeastError = 0.04;
  const double noise = chance_in(pair) * earlier.error;
  const double limit =
      comparison_.steps[pair.step].is_gradient ? gradient_limit_after(noise) : kExtremeFactor * noise;
  return pair.is_estimate && !pair.is_discrete && pair.error > std::max({kLeastError, floor_.value, limit});
}

bool JumpRule::statistics_jump(const Pair& pair, const ErrorLevel& earlier, double factor) const {
  // Noise that has moved the extremes can move a norm about as far.
  const double explained = std::max(kShapeFactor * earlier.norm_change, 1.5 * earlier.error);
  const double change = pair.shape.norm_change;
  if (change <= std::max({tolerance_.value_or(kLeastNormChange), floor_.value, factor * explained}))
    return false;
  // A gain moves all statistics alike. Any other change may be the first trace of an earlier fault.
  return pair.shape.extremes_drift < change / 2 + earlier.error;
}

/// Rounding errors cancel in a norm, and none stands out. So a gain and a few wrong elements show even
/// beneath a large error from earlier steps.
bool JumpRule::has_new_shape(std::size_t position, const ErrorLevel& earlier, double factor) const {
  const Pair& pair = comparison_.pairs[position];
  const double error = pair.error.value_or(0);
  const ErrorShape& shape = pair.shape;
  const double least_gain =
      std::max(tolerance_.value_or(kLeastFloor), floor_.is_quantised ? floor_.value / 2 : 0);
  const double share = std::max(kGainShareOfError, 4 / std::sqrt(static_cast<double>(shape.elements)));
  if (comparison_.steps[pair.step].is_gradient && is_plain_gain(pair, earlier)) return true;
  const bool is_gain = shape.norm_change > std::max({least_gain, share * error,
                                                     factor * kShapeFactor * earlier.norm_change}) &&
                       is_rest_inherited(pair, earlier);
  // The ordinary error of one huge value is a peak too, but is small beside that value.
  const bool is_peak = shape.peak > std::max({least_peak_of(pair), kPeakOverError * error,
                                              factor * kShapeFactor * earlier.peak}) &&
                       shape.peak_share > kShapeFactor * std::max(earlier.error, kLeastFloor / 2);
  if (is_gain || !is_peak || comparison_.steps[pair.step].is_gradient) return is_gain;
  // Most probabilities are tiny, so the ordinary errors of the others are peaks.
  return !holds_probabilities(comparison_, position) || !is_magnified_noise(position, earlier);
}

void JumpRule::group_by_role() {
  constexpr std::size_t kRecent = 4;
  std::deque<double> recent;
  rises_.resize(checkpoints_.all.size());
  for (std::size_t i = 0; i < rises_.size(); ++i) {
    const Checkpoint& checkpoint = checkpoints_.all[i];
    const double error = worst_float_error(comparison_, checkpoints_.pairs_at(checkpoint));
    if (error < 0) continue;
    const double before = recent.empty() ? 0 : std::ranges::max(recent);
    if (before > 0) {
      rises_[i] = {role_in_layer(comparison_, checkpoint), before, error / before};
      roles_[rises_[i].role].push_back(i);
    }
    if (checkpoint.is_start) continue;
    recent.push_back(error);
    if (recent.size() > kRecent) recent.pop_front();
  }
}

double JumpRule::usual_error_at(std::size_t checkpoint, const ErrorLevel& earlier) {
  constexpr std::size_t kMinOtherLayers = 3;
  if (rises_.empty()) group_by_role();
  const Rise& own = rises_[checkpoint];
  if (own.before == 0) return 0;
  std::vector<double> factors;
  for (const std::size_t other : roles_[own.role]) {
    if (other != checkpoint) factors.push_back(rises_[other].factor);
  }
  // A fault in every layer must not pass for what that step usually does.
  constexpr double kSteepestUsual = 3;
  // An error that a tie has excused is no part of the earlier level, and must not excuse anything itself.
  const double before = std::min(own.before, earlier.error);
  return factors.size() < kMinOtherLayers ? 0 : before * std::min(lower_median(factors), kSteepestUsual);
}

}  // namespace ascendtool::diagnosis
