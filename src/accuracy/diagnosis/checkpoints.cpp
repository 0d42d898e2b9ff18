#include "accuracy/diagnosis/checkpoints.h"

#include <algorithm>
#include <numeric>

namespace ascendtool::diagnosis {
namespace {

/// An input that differs has an effect if the output's error is this share of its own, or of kGrossInput.
constexpr double kEffectShare = 0.25;
constexpr double kGrossInput = 0.4;
/// A token or a mask that differs has an effect if the output's error is above this.
constexpr double kDiscreteEffect = 0x1p-7;

/// A buffer, a cache or a mask that another implementation writes differently may differ without harm.
/// The first input of a known operator is none of those.
bool has_effect(const Pair& input, const Comparison& comparison) {
  if (input.is_fed() && (input.has_other_size || input.is_inferred)) return true;
  const Step& step = comparison.steps[input.step];
  const auto is_replayed = [](const Pair& pair) {
    return pair.replay != nullptr && pair.role != Role::kInput;
  };
  if (&input == &comparison.pairs[step.first_pair] &&
      std::ranges::any_of(comparison.pairs_of(step), is_replayed))
    return true;
  const double needed =
      input.is_discrete ? kDiscreteEffect : kEffectShare * std::min(input.error.value_or(0), kGrossInput);
  return std::ranges::any_of(comparison.pairs_of(step),
                             [&](const Pair& pair) { return pair.is_evidence() && pair.error >= needed; });
}

/// Each step has two slots, for its start and its end.
constexpr std::size_t kNoSlot = ~std::size_t{0};

std::size_t slot_of(const Pair& pair, const Comparison& comparison) {
  if (pair.counts_for != kNoStep)
    return pair.error || pair.replay != nullptr ? 2 * std::size_t{pair.counts_for} + 1 : kNoSlot;
  if (!comparison.has_nested_calls || pair.role != Role::kInput) return kNoSlot;
  return pair.replay != nullptr || (pair.error && has_effect(pair, comparison)) ? 2 * std::size_t{pair.step}
                                                                                : kNoSlot;
}

}  // namespace

Checkpoints::Checkpoints(const Comparison& comparison) {
  const std::vector<Step>& steps = comparison.steps;
  std::vector<std::uint32_t> starts(2 * steps.size() + 2);
  for (const Pair& pair : comparison.pairs) {
    if (const std::size_t slot = slot_of(pair, comparison); slot != kNoSlot) ++starts[slot + 2];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  pairs_.resize(starts.back());
  for (std::uint32_t i = 0; i < comparison.pairs.size(); ++i) {
    if (const std::size_t slot = slot_of(comparison.pairs[i], comparison); slot != kNoSlot)
      pairs_[starts[slot + 1]++] = i;
  }

  const auto add = [&](StepIndex step, bool is_start) {
    const std::size_t slot = 2 * std::size_t{step} + (is_start ? 0 : 1);
    if (!is_start || starts[slot + 1] > starts[slot])
      all.push_back({step, is_start, starts[slot], starts[slot + 1] - starts[slot]});
  };
  std::vector<bool> has_begun(steps.size());
  std::vector<StepIndex> beginning;
  for (StepIndex step = 0; step < steps.size(); ++step) {
    for (StepIndex outer = step; outer != kNoStep && !has_begun[outer]; outer = steps[outer].parent) {
      has_begun[outer] = true;
      beginning.push_back(outer);
    }
    for (; !beginning.empty(); beginning.pop_back()) add(beginning.back(), true);
    add(step, false);
  }
}

}  // namespace ascendtool::diagnosis
