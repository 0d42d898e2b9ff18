#include "accuracy/diagnosis/fault_search.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "base/median.h"
#include "base/non_finite.h"

namespace ascendtool::diagnosis {
namespace {

using replay::Outcome;

/// Terms that cancel magnify an error, but not by more than this. An exact run is taken to have the second
/// error.
constexpr double kMostMagnified = 1000;
constexpr double kLeastRounding = 1e-5;

bool has_outcome(const Pair& pair, Outcome outcome) {
  return pair.replay != nullptr && pair.replay->outcome == outcome;
}

/// Statistics show only a part of a weight's error, and by chance. Once some weight is plainly wrong, any
/// that stands out from the usual weight is wrong too. This returns the error above which one stands out.
double find_stray_weight_error(const Comparison& comparison) {
  constexpr double kStandsOut = 4;
  std::vector<double> errors;
  bool has_wrong_weight = false;
  for (const Pair& pair : comparison.pairs) {
    if (pair.role != Role::kParameter || !pair.error || !pair.is_estimate) continue;
    errors.push_back(*pair.error);
    has_wrong_weight = has_wrong_weight || pair.error > pair.weight_limit;
  }
  return has_wrong_weight ? kStandsOut * lower_median(std::move(errors)) : kInfinity;
}

class FaultSearch {
 public:
  FaultSearch(const Comparison& comparison, std::optional<double> tolerance, Workers& workers)
      : comparison_(comparison),
        tolerance_(tolerance.value_or(0)),
        stray_weight_error_(find_stray_weight_error(comparison)),
        checkpoints_(comparison),
        rule_(comparison, checkpoints_, tolerance, workers),
        ties_(comparison, workers) {}

  Findings run() && {
    found_.earlier_errors.resize(comparison_.steps.size());
    for (position_ = 0; position_ < checkpoints_.all.size(); ++position_) visit(checkpoints_.all[position_]);
    found_.floor = rule_.floor();
    found_.tie = ties_.first();
    return std::move(found_);
  }

 private:
  void visit(const Checkpoint& checkpoint) {
    const Step& step = comparison_.steps[checkpoint.step];
    const std::span<const std::uint32_t> pairs = checkpoints_.pairs_at(checkpoint);
    // After a fault, another choice is no tie.
    if (!found_.first) ties_.begin(checkpoint.step, forward_level_.error);
    if (ties_.have_tokens_parted()) found_.comparable_end = std::min(found_.comparable_end, checkpoint.step);
    const bool pairs_up = !step.is_shifted && !ties_.hides(checkpoint.step);
    // Gradients are several times noisier, and would hide a fault in the forward pass of a later micro step.
    earlier_ = step.is_gradient ? any_level_ : forward_level_;

    if (!checkpoint.is_start && (pairs_up || !step.is_api)) judge_weights(checkpoint.step);
    Sign worst = Sign::kNone;
    for (const std::uint32_t pair : pairs) {
      judge_replay(checkpoint, pair);
      // No tie explains a NaN.
      const bool is_evidence = pairs_up || (!step.is_shifted && comparison_.pairs[pair].has_stray_nan);
      if (is_evidence && comparison_.pairs[pair].error)
        worst = std::max(worst, judge_error(checkpoint, pair));
    }
    if (checkpoint.is_start) return;
    if (ties_.first() && ties_.hides(checkpoint.step)) found_.parted_steps.push_back(checkpoint.step);
    record_error(checkpoint, worst == Sign::kJump, pairs_up && worst != Sign::kOtherTokens);
    if (!found_.first) ties_.finish(checkpoint.step, forward_level_.error);
  }

  enum class Sign : std::uint8_t { kNone, kOtherTokens, kJump };

  Sign judge_error(const Checkpoint& checkpoint, std::size_t position) {
    const Pair& pair = comparison_.pairs[position];
    const bool is_fault = is_fault_at(position);
    const bool is_explained = is_fault && !found_.first && ties_.explains(position, earlier_.error);
    const Step& step = comparison_.steps[checkpoint.step];
    if (is_explained && (ties_.is_routed(checkpoint.step) || step.is_routed_gradient))
      return Sign::kOtherTokens;
    if (!is_fault && !ties_.is_routed(checkpoint.step) && rule_.shows_some_fault(pair, earlier_))
      report_trace(fault_of_jump(checkpoint, position), *pair.error);
    raise_levels(pair, step);
    if (!is_fault || is_explained) return Sign::kNone;
    if (!found_.first && may_come_from_earlier(pair, earlier_, found_.first_trace.has_value())) {
      report_trace(fault_of_jump(checkpoint, position), *pair.error);
    } else {
      report(fault_of_jump(checkpoint, position), *pair.error);
    }
    return Sign::kJump;
  }

  void raise_levels(const Pair& pair, const Step& step) {
    any_level_.raise_to(pair);
    if (!step.is_gradient) forward_level_.raise_to(pair);
  }

  void report(const Fault& fault, double size) {
    if (!found_.first) found_.first = fault;
    found_.largest_fault = std::max(found_.largest_fault, size);
  }

  void report_trace(const Fault& fault, double size) {
    if (found_.first) return;
    if (!found_.first_trace) found_.first_trace = fault;
    found_.largest_fault = std::max(found_.largest_fault, size);
  }

  /// Returns a weight that differs by more than its rounding.
  std::optional<std::size_t> differing_weight(StepIndex index) const {
    const Step& step = comparison_.steps[index];
    for (std::size_t i = step.first_pair; i < step.first_pair + step.pair_count; ++i) {
      const Pair& pair = comparison_.pairs[i];
      const double limit = std::clamp<double>(stray_weight_error_, pair.weight_limit / 2, pair.weight_limit);
      if (pair.role == Role::kParameter && pair.error > std::max(limit, tolerance_)) return i;
    }
    return std::nullopt;
  }

  void judge_weights(StepIndex step) {
    if (const std::optional<std::size_t> weight = differing_weight(step))
      report({Cause::kWeights, step, *weight, earlier_.error}, *comparison_.pairs[*weight].error);
  }

  /// The inputs of a call were computed by the code of the module around it.
  StepIndex step_behind(const Checkpoint& checkpoint) const {
    const StepIndex parent = comparison_.steps[checkpoint.step].parent;
    return checkpoint.is_start && parent != kNoStep && comparison_.steps[parent].is_call ? parent
                                                                                         : checkpoint.step;
  }

  void judge_replay(const Checkpoint& checkpoint, std::size_t position) {
    const replay::Judgement* const judged = comparison_.pairs[position].replay;
    if (judged == nullptr || judged->outcome < Outcome::kSuspect || judged->residual <= tolerance_) return;
    const Fault fault{judged->other_setting.empty() ? Cause::kKernel : Cause::kArguments,
                      step_behind(checkpoint), position, earlier_.error};
    found_.failed_replays.push_back(fault);
    if (judged->outcome == Outcome::kFails) report(fault, judged->residual);
  }

  bool is_fault_at(std::size_t position) {
    const Pair& pair = comparison_.pairs[position];
    // After any rounding an index or a mask may fall either way, so it counts only while the run is exact.
    if (pair.is_discrete)
      return pair.is_fed() ? pair.error > tolerance_
                           : earlier_.error == 0 && pair.error > rule_.floor().value;
    // A right kernel may magnify the error that it is given. But not without bounds, and it is still where an
    // overflow starts.
    const bool is_cleared = has_outcome(pair, Outcome::kPasses) &&
                            pair.error < kMostMagnified * std::max(earlier_.error, kLeastRounding);
    if (is_cleared && pair.error <= rule_.floor().value) return false;
    return rule_.jumps(position_, position, earlier_) &&
           (!is_cleared || !comparison_.differing_argument(pair.step).empty());
  }

  Cause cause_of_jump(const Checkpoint& checkpoint, const Pair& pair, StepIndex blamed) const {
    const Step& step = comparison_.steps[blamed];
    if (pair.is_fed()) return Cause::kInputs;
    if (step.is_constant) return Cause::kWeights;
    if (has_outcome(pair, Outcome::kSuspect)) return Cause::kKernel;
    if (checkpoint.is_start || (pair.role == Role::kInput && pair.step == blamed)) return Cause::kBetween;
    if (!comparison_.differing_argument(blamed).empty()) return Cause::kArguments;
    return step.has_checked_calls && !ties_.ends_hidden_block(blamed) ? Cause::kBetween : Cause::kUnknown;
  }

  Fault fault_of_jump(const Checkpoint& checkpoint, std::size_t position) const {
    const Pair& pair = comparison_.pairs[position];
    const StepIndex blamed = pair.is_fed() ? checkpoint.step : step_behind(checkpoint);
    const Cause cause = cause_of_jump(checkpoint, pair, blamed);
    // A module may use a weight in its own code, before it ends.
    const std::optional<std::size_t> weight =
        cause == Cause::kBetween ? differing_weight(blamed) : std::nullopt;
    return {weight ? Cause::kWeights : cause, blamed, weight.value_or(position), earlier_.error};
  }

  void record_error(const Checkpoint& checkpoint, bool jumps, bool pairs_up) {
    std::optional<StepError> worst;
    bool is_cleared = false;
    for (const std::uint32_t position : checkpoints_.pairs_at(checkpoint)) {
      const Pair& pair = comparison_.pairs[position];
      if (!pair.error) continue;
      const double error = pair.is_discrete && earlier_.error > 0 && !pair.is_model_input ? 0 : *pair.error;
      if (worst && error <= worst->error) continue;
      worst = {checkpoint.step, position, error, earlier_.error};
      is_cleared = has_outcome(pair, Outcome::kPasses);
    }
    found_.earlier_errors[checkpoint.step] = earlier_.error;
    if (!worst) return;
    worst->jumps = jumps;
    worst->is_cleared = is_cleared && !jumps;
    worst->pairs_up = pairs_up;
    if (!comparison_.steps[checkpoint.step].is_gradient)
      found_.is_result_hidden = ties_.is_rerouted(checkpoint.step);

    found_.errors.push_back(*worst);
  }

  const Comparison& comparison_;
  double tolerance_;
  double stray_weight_error_;
  Checkpoints checkpoints_;
  JumpRule rule_;
  TieWatch ties_;
  std::size_t position_ = 0;  // in the checkpoints
  ErrorLevel forward_level_;
  ErrorLevel any_level_;
  ErrorLevel earlier_;  // the level before the current checkpoint
  Findings found_;
};

}  // namespace

Findings search_faults(const Comparison& comparison, std::optional<double> tolerance, Workers& workers) {
  return FaultSearch(comparison, tolerance, workers).run();
}

}  // namespace ascendtool::diagnosis
