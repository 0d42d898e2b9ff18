#include "accuracy/diagnosis/locator.h"

#include <algorithm>

#include "accuracy/diagnosis/error_details.h"
#include "accuracy/diagnosis/fault_search.h"
#include "accuracy/diagnosis/inherited_errors.h"
#include "base/stable_sort.h"

namespace ascendtool::diagnosis {
namespace {

/// Without a fault, a final error above this has accumulated.
constexpr double kAccumulatedLimit = 0.05;
constexpr std::size_t kMaxSuspects = 3;

Finding finding_of(const StepError& error, std::size_t position, const Comparison& comparison) {
  const Step& step = comparison.steps[error.step];
  return {error, position, step.id, std::string(step.name), comparison.label_of(error.step)};
}

bool fails_replay(const Fault& fault, const Pair& pair) {
  return fault.cause == Cause::kKernel ||
         (fault.cause == Cause::kArguments && pair.replay != nullptr && !pair.replay->other_setting.empty());
}

Finding finding_of(const Fault& fault, const Comparison& comparison, const std::vector<StepError>& errors) {
  const auto own = std::ranges::lower_bound(errors, fault.step, {}, &StepError::step);
  const bool is_listed = own != errors.end() && own->step == fault.step;
  const Pair& pair = comparison.pairs[fault.pair];
  StepError error = is_listed ? *own : StepError{fault.step};
  error.pair = fault.pair;
  error.error = pair.error.value_or(0);
  error.earlier = fault.earlier;
  Finding finding =
      finding_of(error, is_listed ? static_cast<std::size_t>(own - errors.begin()) : 0, comparison);
  finding.has_error = pair.error.has_value();
  if (fails_replay(fault, pair)) finding.replay = *pair.replay;
  return finding;
}

Explanation explain(const Fault& fault, const Comparison& comparison, Workers& workers) {
  const Pair& pair = comparison.pairs[fault.pair];
  Explanation explanation{.cause = fault.cause,
                          .tensor = comparison.place_of(fault.pair).name,
                          .detail = fault.detail,
                          .source = comparison.source_of(fault.detail.empty() ? pair.step : fault.step)};
  if (!fault.detail.empty()) return explanation;
  if (fault.cause == Cause::kArguments)
    explanation.detail =
        fails_replay(fault, pair) ? pair.replay->other_setting : comparison.differing_argument(fault.step);
  if (fault.cause == Cause::kInputs) explanation.detail = comparison.differing_input(fault.pair);
  if (fault.cause == Cause::kWeights) explanation.trained_in = comparison.trained_in;
  if (fault.cause == Cause::kBetween && pair.role == Role::kInput)
    explanation.detail = pair.step == fault.step ? "" : comparison.label_of(pair.step).subject();
  explanation.is_before_call = pair.role == Role::kInput && pair.step == fault.step;
  if (fault.cause == Cause::kKernel) {
    explanation.pattern = pair.replay->pattern;
  } else if (!pair.is_discrete && !pair.is_dequantised) {
    explanation.pattern = pattern_of(comparison, fault.pair, workers, fault.cause == Cause::kWeights);
  }
  return explanation;
}

std::vector<Finding> find_suspects(const Comparison& comparison, const Findings& found) {
  // The least rise is above 1, so that a mere copy of the worst tensor so far is no suspect.
  constexpr double kMinRise = 1.001;
  const std::vector<StepError>& errors = found.errors;
  const auto rise = [&](std::size_t i) {
    return errors[i].error / std::max(errors[i].earlier, found.floor.value / 8);
  };
  std::vector<std::size_t> positions;
  for (std::size_t i = 0; i < errors.size(); ++i) {
    if (!errors[i].is_cleared && errors[i].pairs_up && rise(i) > kMinRise) positions.push_back(i);
  }
  sort_stably(positions, std::greater(), rise);

  std::vector<Finding> suspects;
  const auto is_wanted = [&](StepIndex step) {
    return suspects.size() < kMaxSuspects && std::ranges::count(suspects, step, &Finding::step) == 0;
  };
  for (const replay::Outcome outcome : {replay::Outcome::kFails, replay::Outcome::kSuspect}) {
    for (const Fault& fault : found.failed_replays) {
      if (comparison.pairs[fault.pair].replay->outcome == outcome && is_wanted(fault.step))
        suspects.push_back(finding_of(fault, comparison, errors));
    }
  }
  // The error of a module's own code rises inside it, and not at its end.
  if (found.first && (found.first->cause == Cause::kBetween || !found.first->detail.empty()) &&
      is_wanted(found.first->step))
    suspects.push_back(finding_of(*found.first, comparison, errors));
  if (!found.first && found.first_trace && is_wanted(found.first_trace->step))
    suspects.push_back(finding_of(*found.first_trace, comparison, errors));
  for (const std::size_t position : positions) {
    if (is_wanted(errors[position].step))
      suspects.push_back(finding_of(errors[position], position, comparison));
  }
  return suspects;
}

std::optional<FinalError> find_final_error(const Comparison& comparison, std::span<const StepError> errors) {
  if (const std::optional<std::size_t> pair = comparison.final_output)
    return FinalError{comparison.place_of(*pair).name, comparison.pairs[*pair].error.value_or(0)};
  for (auto error = errors.rbegin(); error != errors.rend(); ++error) {
    const Step& step = comparison.steps[error->step];
    const Pair& pair = comparison.pairs[error->pair];
    if (step.is_gradient || !error->pairs_up || pair.role == Role::kInput ||
        (pair.is_discrete && step.is_api))
      continue;
    const auto has_later_result = [&](const Step& later) {
      return !later.is_gradient && !later.is_api &&
             std::ranges::count(comparison.pairs_of(later), Role::kOutput, &Pair::role) > 0;
    };
    const bool is_last =
        std::ranges::none_of(std::span(comparison.steps).subspan(error->step + 1), has_later_result);
    return FinalError{std::string(step.name), error->error, pair.is_estimate, is_last};
  }
  return std::nullopt;
}

/// Without a network no step stands for the model's input, so the tensor itself is named.
std::string name_of_input(const Comparison& comparison, const Finding& first) {
  const Pair& input = comparison.pairs[first.pair];
  const bool is_own_input = input.role == Role::kInput && input.step == first.step;
  return is_own_input ? comparison.place_of(first.pair).name : first.label.title;
}

Verdict verdict_of(const Diagnosis& diagnosis) {
  if (!diagnosis.differing_input.empty()) return Verdict::kInputsDiffer;
  if (diagnosis.first_divergence) return Verdict::kDivergence;
  const bool drifts = diagnosis.final_error && diagnosis.final_error->error > kAccumulatedLimit;
  return drifts ? Verdict::kAccumulates : Verdict::kNone;
}

/// Starts a diagnosis with what was, and was not, compared.
Diagnosis describe_scope(const Comparison& comparison, const Findings& found) {
  Diagnosis diagnosis{.coverage = comparison.coverage,
                      .replays = comparison.replays,
                      .dropout = comparison.dropout,
                      .has_golden = comparison.has_golden,
                      .has_input_errors = comparison.has_input_errors,
                      .from_statistics = comparison.from_statistics,
                      .parted_steps = found.parted_steps,
                      .is_result_hidden = found.is_result_hidden};
  if (const std::optional<Tie>& tie = found.tie)
    diagnosis.parted = {tie->kind, std::string(comparison.steps[tie->step].name),
                        comparison.label_of(tie->step),
                        tie->tokens ? comparison.differing_input(*tie->tokens) : ""};
  diagnosis.have_tokens_parted = found.comparable_end != kNoStep;
  diagnosis.gaps = gaps_of(diagnosis.omissions_of(comparison));
  if (comparison.coverage.is_partial)
    std::erase_if(diagnosis.gaps, [](const Gap& gap) { return gap.kind == GapKind::kMissing; });
  return diagnosis;
}

/// Moves the blame to a fused layer before the fault if its parts are misplaced. If the dump cannot tell,
/// this returns a sentence that says so.
std::string consider_fused_layer(const Comparison& comparison, Findings& found) {
  const std::optional<Fault> fault = found.first ? found.first : found.first_trace;
  if (!fault || (fault->cause != Cause::kBetween && fault->cause != Cause::kUnknown)) return "";
  std::optional<EarlierSuspect> suspect = comparison.fused_suspect(fault->pair);
  if (!suspect || !suspect->is_guilty) return suspect ? suspect->detail : "";
  found.first = {Cause::kWeights, suspect->step, fault->pair, fault->earlier, std::move(suspect->detail)};
  return "";
}

}  // namespace

Diagnosis locate(const Comparison& comparison, std::optional<double> tolerance, Workers& workers) {
  Findings found = search_faults(comparison, tolerance, workers);
  if (comparison.has_input_errors) add_inherited_errors(comparison, found.errors);

  Diagnosis diagnosis = describe_scope(comparison, found);
  diagnosis.other_cause = consider_fused_layer(comparison, found);
  if (found.first) {
    const Finding& first =
        diagnosis.first_divergence.emplace(finding_of(*found.first, comparison, found.errors));
    diagnosis.explanation = explain(*found.first, comparison, workers);
    if (found.first->cause == Cause::kInputs) diagnosis.differing_input = name_of_input(comparison, first);
  }
  if (found.first_trace && !found.first)
    diagnosis.first_trace = finding_of(*found.first_trace, comparison, found.errors);
  diagnosis.suspects = find_suspects(comparison, found);
  const std::span<const StepError> comparable(
      found.errors.begin(),
      std::ranges::lower_bound(found.errors, found.comparable_end, {}, &StepError::step));
  diagnosis.final_error = find_final_error(comparison, comparable);
  if (diagnosis.final_error && comparison.coverage.ordered_by_name) diagnosis.final_error->is_last = false;
  for (const StepError& error : comparable) {
    diagnosis.largest_error = std::max(diagnosis.largest_error.value_or(0), error.pairs_up ? error.error : 0);
  }
  diagnosis.floor = found.floor.value;
  diagnosis.is_quantised = found.floor.is_quantised;
  diagnosis.largest_fault = found.largest_fault;
  diagnosis.verdict = verdict_of(diagnosis);
  diagnosis.errors = std::move(found.errors);
  diagnosis.earlier_errors = std::move(found.earlier_errors);
  return diagnosis;
}

}  // namespace ascendtool::diagnosis
