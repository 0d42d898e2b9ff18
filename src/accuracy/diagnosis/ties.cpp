#include "accuracy/diagnosis/ties.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include <string>
#include "accuracy/diagnosis/error_details.h"
#include "base/error.h"
#include "base/text/text.h"
#include "tensor/range_reader.h"

namespace ascendtool::diagnosis {
namespace {

/// Tokens in another order, or other tokens, give an expert's tensors at least this error.
constexpr double kOtherTokensError = 0.25;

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

void TieWatch::record(Choice kind, StepIndex step) {
  if (!first_) first_ = {kind, step};
  has_routing_parted_ = has_routing_parted_ || kind == Choice::kRouting;
}

void TieWatch::watch(const Pair& pair, bool is_exact) {
  const bool differs = pair.is_discrete && pair.error > 0;
  if (pair.is_sampled_token && differs) {
    record(Choice::kSampling, pair.step);
    have_tokens_parted_ = true;
  }
  const Step& step = comparison_.steps[pair.step];
  if (step.choice == Choice::kNone || pair.role != Role::kOutput || is_exact || hides(pair.step)) return;
  const bool is_new = !router_ || router_->step != pair.step;
  if (is_new) router_ = {pair.step, step.choice_end};
  if (differs ||
      (is_new && comparison_.from_statistics && has_expert_of_other_size(comparison_, pair.step))) {
    router_->has_parted = true;
    // Tokens that are only ranked differently may still give the same choice.
    if (step.choice == Choice::kRouting) record(step.choice, pair.step);
  } else if (!pair.is_discrete && !comparison_.has_nested_calls) {
    unread_scores_.push_back(static_cast<std::size_t>(&pair - comparison_.pairs.data()));
  }
}

bool TieWatch::hides(StepIndex step) const {
  return have_tokens_parted_ || (is_routed(step) && router_->has_parted) ||
         (has_routing_parted_ && comparison_.steps[step].is_gradient);
}

/// A dump of outputs alone has a router's scores, but not what it chose.
bool TieWatch::find_tie_in_scores() {
  for (const std::size_t scores : std::exchange(unread_scores_, {})) {
    try {
      const std::optional<OpenPair> open = comparison_.open(scores);
      if (!open || !rank_experts_differently(*open)) continue;
      possible_tie_ = comparison_.pairs[scores].step;
    } catch (const FileError&) {
      continue;  // The file was readable when it was measured, and a jump without an excuse is the safe
                 // result.
    }
  }
  return possible_tie_ != kNoStep;
}

bool TieWatch::explains(std::size_t pair) {
  if (!has_routing_parted_ && !find_tie_in_scores()) return false;
  if (comparison_.steps[comparison_.pairs[pair].step].is_gradient) {
    record(Choice::kRouting, possible_tie_);
    return true;
  }
  const Pair& jump = comparison_.pairs[pair];
  const metrics::ErrorPattern pattern = pattern_of(comparison_, pair, workers_);
  const bool is_explained =
      pattern.is_whole_rows ||
      (is_routed(jump.step) && jump.error > kOtherTokensError && pattern.kind == metrics::PatternKind::kNone);
  if (is_explained) record(Choice::kRouting, possible_tie_);
  return is_explained;
}

}  // namespace ascendtool::diagnosis
