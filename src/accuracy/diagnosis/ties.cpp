#include "accuracy/diagnosis/ties.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "accuracy/diagnosis/error_details.h"
#include "base/text/text.h"
#include "tensor/range_reader.h"

namespace ascendtool::diagnosis {
namespace {

/// Tokens in another order, or other tokens, give an expert's tensors at least this error.
constexpr double kOtherTokensError = 0.1;
/// Scores that agree more closely than this hardly ever tie, so other tokens then have another cause.
constexpr double kLeastErrorForSampling = 1e-5;

/// Returns the experts with the highest scores, the highest first. No router picks more than these.
std::vector<std::size_t> leading_experts(std::span<const double> scores) {
  constexpr std::size_t kMostPicked = 10;
  std::vector<std::size_t> experts(scores.size());
  std::iota(experts.begin(), experts.end(), 0);
  const std::size_t picked = std::min(kMostPicked, scores.size() / 2);
  std::ranges::partial_sort(experts, experts.begin() + static_cast<std::ptrdiff_t>(picked), {},
                            [&](std::size_t expert) {
                              return std::pair(std::isnan(scores[expert]) ? 0 : -scores[expert], expert);
                            });
  experts.resize(picked);
  return experts;
}

/// Equal scores in a narrow type are a tie too, whichever way a kernel breaks it.
bool has_equal_leaders(std::span<const double> scores, const std::vector<std::size_t>& leaders) {
  return std::ranges::any_of(
      leaders, [&](std::size_t expert) { return std::ranges::count(scores, scores[expert]) > 1; });
}

bool rank_experts_differently(const OpenPair& open) {
  constexpr std::int64_t kMaxExperts = 1024;
  const Shape& shape = open.tensors.golden.view.shape;
  if (shape.empty() || shape.back() > kMaxExperts) return false;
  const RangeReader target(open.tensors.target.view, open.tensors.target.view.storage.size());
  const RangeReader golden(open.tensors.golden.view, open.tensors.golden.view.storage.size());
  std::vector<double> own(static_cast<std::size_t>(shape.back()));
  std::vector<double> other(own.size());
  for (std::int64_t first = 0; first + shape.back() <= open.elements; first += shape.back()) {
    target.read(first, own);
    golden.read(first, other);
    const std::vector<std::size_t> leaders = leading_experts(own);
    if (own != other && (leaders != leading_experts(other) || has_equal_leaders(own, leaders))) return true;
  }
  return false;
}

/// Statistics cannot show what a router chose, but an expert that got other tokens mostly got more or fewer.
bool has_expert_of_other_size(const Comparison& comparison, StepIndex router) {
  for (StepIndex step = router + 1; step < comparison.steps[router].choice_end; ++step) {
    if (std::ranges::any_of(comparison.pairs_of(comparison.steps[step]), &Pair::has_other_size)) return true;
    if (comparison.steps[step].choice_end == comparison.steps[router].choice_end &&
        comparison.steps[step].is_api)
      break;
  }
  return false;
}

/// A row stands out if its error is over six times the mean, which none of six rows or fewer can be.
bool holds_few_tokens(const OpenPair& open) {
  constexpr std::int64_t kFewTokens = 6;
  const TensorView& golden = open.tensors.golden.view;
  return !golden.shape.empty() && golden.count() <= kFewTokens * golden.shape.back();
}

}  // namespace

bool is_router_name(std::string_view name) {
  // The gate_proj of a gated MLP routes nothing.
  const std::string lower = lower_case(name);
  for (const std::string_view word : {"gate", "router"}) {
    for (std::size_t at = lower.find(word); at != std::string::npos; at = lower.find(word, at + 1)) {
      const std::string_view rest = std::string_view(lower).substr(at + word.size());
      const bool is_whole_word = (at == 0 || lower[at - 1] < 'a' || lower[at - 1] > 'z') &&
                                 (rest.empty() || rest.front() < 'a' || rest.front() > 'z');
      if (is_whole_word && !rest.starts_with("_proj") && !rest.starts_with("_up")) return true;
    }
  }
  return false;
}

void TieWatch::record(Choice kind, StepIndex step, std::optional<std::size_t> tokens) {
  if (!first_) first_ = {kind, step, tokens};
  has_routing_parted_ = has_routing_parted_ || kind == Choice::kRouting;
}

void TieWatch::start_hiding() {
  router_->is_hiding = true;
  // Tokens that are only ranked differently may still give the same sample.
  if (comparison_.steps[router_->step].choice == Choice::kRouting) record(Choice::kRouting, router_->step);
}

void TieWatch::begin(StepIndex step, double earlier) {
  const bool may_use_choice = is_routed(step) && router_->chose_differently;
  for (const Pair& pair : comparison_.pairs_of(comparison_.steps[step])) {
    const bool is_other_index = pair.role == Role::kInput && pair.is_discrete && pair.error > 0;
    if (may_use_choice && (is_other_index || pair.has_other_size)) start_hiding();
    // A dump of outputs alone shows no choice, but an expert that got more or fewer tokens does.
    if (pair.has_other_size && !comparison_.has_nested_calls && is_routed(step) && find_tie() &&
        possible_tie_ == router_->step) {
      record(Choice::kRouting, router_->step);
      resized_expert_ = step;
    }
    if (is_other_index && pair.is_sampled_token &&
        std::max(earlier, comparison_.generation.largest_error) > kLeastErrorForSampling) {
      record(Choice::kSampling, step, static_cast<std::size_t>(&pair - comparison_.pairs.data()));
      have_tokens_parted_ = true;
    }
  }
}

void TieWatch::finish(StepIndex index, double earlier) {
  const Step& step = comparison_.steps[index];
  if (step.choice == Choice::kNone || earlier == 0 || hides(index)) return;
  // A router module ends after the call inside it that made the choice.
  router_ = {index, step.choice_end, is_routed(index) && router_->chose_differently};
  for (std::size_t i = step.first_pair; i < step.first_pair + step.pair_count; ++i) {
    const Pair& pair = comparison_.pairs[i];
    if (pair.role != Role::kOutput || !pair.error) continue;
    router_->chose_differently = router_->chose_differently || (pair.is_discrete && pair.error > 0);
    if (!pair.is_discrete && !comparison_.has_nested_calls) unread_scores_.push_back(i);
  }
  if (router_->chose_differently && step.choice == Choice::kRouting) possible_tie_ = index;
  if (comparison_.from_statistics && has_expert_of_other_size(comparison_, index)) start_hiding();
}

bool TieWatch::is_rerouted(StepIndex step) const {
  return is_routed(step) && router_->is_hiding && comparison_.steps[router_->step].choice == Choice::kRouting;
}

bool TieWatch::hides(StepIndex step) const {
  return have_tokens_parted_ || step == resized_expert_ || (is_routed(step) && router_->is_hiding) ||
         (has_routing_parted_ && comparison_.steps[step].is_routed_gradient);
}

/// A dump of outputs alone has a router's scores, but not what it chose.
bool TieWatch::find_tie() {
  for (const std::size_t scores : std::exchange(unread_scores_, {})) {
    if (examine_pair(comparison_, scores, rank_experts_differently))
      possible_tie_ = comparison_.pairs[scores].step;
  }
  return possible_tie_ != kNoStep;
}

bool TieWatch::fits_other_routing(std::size_t pair, double earlier) const {
  // The tokens that took another way stand out most where their block ends, and little more later on.
  constexpr double kLaterGrowth = 4;
  const Pair& jump = comparison_.pairs[pair];
  const metrics::ErrorPattern pattern = pattern_of(comparison_, pair, workers_);
  const Step& step = comparison_.steps[jump.step];
  if (step.is_gradient) return step.is_routed_gradient || pattern.is_whole_rows;
  if (!is_routed(jump.step))
    return pattern.is_whole_rows && (jump.step == router_->routed_end || jump.error < kLaterGrowth * earlier);
  if (pattern.is_whole_rows ||
      (step.choice != Choice::kNone && pattern.kind == metrics::PatternKind::kElements))
    return true;
  // Where inputs are dumped, other tokens show there first. Only a fault shows first in an output.
  if (jump.role != Role::kInput && comparison_.has_nested_calls) return false;
  const double error = jump.error.value_or(0);
  // An expert may get only a token that took another way in an earlier layer.
  if (error <= kOtherTokensError) return examine_pair(comparison_, pair, holds_few_tokens);
  if (pattern.kind == metrics::PatternKind::kNone) return true;
  // An error of e that is added to a tensor raises its norm by e²/2, but tokens in another order keep it. So
  // does a wrong sign, which moves no row.
  const auto has_moved_row = [&](const OpenPair& open) {
    return metrics::has_moved_row(open.tensors.target.view, open.tensors.golden.view, error);
  };
  return jump.shape.norm_change < error * error / 8 && examine_pair(comparison_, pair, has_moved_row);
}

bool TieWatch::explains(std::size_t pair, double earlier) {
  const Pair& jump = comparison_.pairs[pair];
  if (jump.has_stray_nan || !find_tie() || !fits_other_routing(pair, earlier)) return false;
  record(Choice::kRouting, possible_tie_);
  if (is_routed(jump.step) && comparison_.has_nested_calls) router_->is_hiding = true;
  return true;
}

}  // namespace ascendtool::diagnosis
