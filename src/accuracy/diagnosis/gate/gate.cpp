#include "accuracy/diagnosis/gate/gate.h"

#include <algorithm>
#include <cmath>

#include "base/non_finite.h"
#include "base/text/number_text.h"
#include "base/text/text.h"

namespace ascendtool::diagnosis {
namespace {

constexpr OmissionCause kMetricMissing{GapKind::kUncompared,
                                       "the dumps lack a figure that a condition needs, for {}"};

std::string tolerance_remedy(double error) {
  return fmt::format("--tolerance {:.10g} would have passed", round_above(error));
}

FailureList::Remedy threshold_remedy(const Condition& condition) {
  return [condition](double excess) {
    const double threshold = condition.below ? -round_above(excess) : round_above(excess);
    return fmt::format("{}{}{}{:.10g} would have passed", condition.metric, condition.below ? '<' : '>',
                       condition.or_equal ? "=" : "", threshold + 0.0);
  };
}

double excess_of(double value, const Condition& condition) {
  if (std::isnan(value)) return kInfinity;
  return condition.below ? -value : value;
}

std::string describe_fault(const Finding& first, Cause cause) {
  if (first.replay)
    return fmt::format("its replay is off by {}, above the limit of {}", brief(first.replay->residual),
                       brief(first.replay->limit));
  if (cause == Cause::kWeights) return fmt::format("its weights differ by {}", brief(first.error));
  return fmt::format("error {}, after at most {} before", brief(first.error), brief(first.earlier));
}

}  // namespace

Gate::Gate(const GateRequest& request, Vocabulary vocabulary)
    : vocabulary_(std::move(vocabulary)),
      rules_(read_rules(request, vocabulary_)),
      baseline_factor_(request.baseline_factor),
      completeness_(request.allows_partial),
      is_override_used_(rules_.overrides.size()) {}

void Gate::use_baselines(std::vector<Baseline> baselines, Job& job) {
  for (const Baseline& baseline : baselines) {
    if (!baseline.warning.empty()) job.warn(baseline.warning);
  }
  baseline_.emplace(std::move(baselines), baseline_factor_);
}

void Gate::judge(const Comparison& comparison, const Diagnosis* diagnosis) {
  for (const Event event : vocabulary_.events) {
    if (!rules_.fails_on(event)) continue;
    if (event != Event::kDivergence) {
      judge_incidents(comparison, event);
    } else if (diagnosis != nullptr) {
      judge_divergence(comparison, *diagnosis);
    }
  }
  std::vector<Omission> omissions =
      diagnosis == nullptr ? comparison.omissions : diagnosis->omissions_of(comparison);
  if (!rules_.fail_if.empty() || !rules_.overrides.empty()) {
    for (StepIndex step = 0; step < comparison.steps.size(); ++step) {
      if (comparison.steps[step].is_listed) judge_conditions(comparison, step, omissions);
    }
  }
  if (baseline_ && diagnosis != nullptr) {
    std::ranges::move(baseline_->judge(comparison, result_, diagnosis->floor, failures_),
                      std::back_inserter(omissions));
  }
  judge_completeness(comparison, diagnosis, std::move(omissions));
  ++result_;
}

void Gate::judge_divergence(const Comparison& comparison, const Diagnosis& diagnosis) {
  if (!diagnosis.first_divergence && !diagnosis.first_trace) return;
  const Finding& first = diagnosis.first_divergence ? *diagnosis.first_divergence : *diagnosis.first_trace;
  // A fault in a module's own code shows in the input of another call.
  const Step& named = comparison.steps[first.step];
  const bool shows_elsewhere =
      comparison.has_nested_calls && comparison.pairs[first.pair].step != first.step && named.pair_count > 0;
  const Place place = comparison.place_of_step(shows_elsewhere ? named.first_pair : first.pair);
  failures_.add({result_, place.row, place.name, std::string(event_name(Event::kDivergence)),
                 first.replay ? first.replay->residual : first.error,
                 describe_fault(first, diagnosis.explanation.cause)},
                diagnosis.largest_fault, tolerance_remedy);
}

void Gate::judge_incidents(const Comparison& comparison, Event event) {
  for (Incident& incident : comparison.incidents_of(event)) {
    failures_.add({result_, incident.place.row, std::move(incident.place.name),
                   std::string(event_name(event)), kNaN, std::move(incident.detail)},
                  incident.severity);
  }
}

void Gate::judge_conditions(const Comparison& comparison, StepIndex step, std::vector<Omission>& omissions) {
  const Step& judged = comparison.steps[step];
  const Override* const exception = override_for(judged);
  for (std::size_t pair = judged.first_pair; pair < judged.first_pair + judged.pair_count; ++pair) {
    bool lacks_metric = false;
    for (const Condition& condition : exception == nullptr ? rules_.fail_if : exception->fail_if) {
      const std::optional<double> value = comparison.metric_of(pair, condition.metric);
      // Arguments and weights are judged too, but a condition that met only those has judged no computation.
      if (comparison.pairs[pair].is_evidence()) {
        has_judged_condition_ = has_judged_condition_ || value;
        lacks_metric = lacks_metric || (!value && comparison.lacks_metric(pair, condition.metric));
      }
      if (!value || !condition.is_met_by(*value)) continue;
      const Place place = comparison.place_of(pair);
      failures_.add({result_, place.row, place.name, condition.text, *value,
                     std::isnan(*value) ? "not a number" : fmt::format("{:.7g}", *value)},
                    excess_of(*value, condition), threshold_remedy(condition));
    }
    if (lacks_metric) omissions.push_back({kMetricMissing, comparison.place_of(pair).name, step});
  }
}

void Gate::judge_completeness(const Comparison& comparison, const Diagnosis* diagnosis,
                              std::vector<Omission> omissions) {
  std::erase_if(omissions, [&](const Omission& omission) {
    const Override* const exception =
        omission.step == kNoStep ? nullptr : override_for(comparison.steps[omission.step]);
    return exception != nullptr && exception->fail_if.empty();
  });
  std::vector<Gap> gaps = gaps_of(omissions);
  if (const std::optional<Gap> gap =
          diagnosis == nullptr ? std::nullopt : coverage_gap(comparison, *diagnosis))
    gaps.push_back(*gap);
  for (const Gap& gap : gaps) {
    completeness_.add(
        gap.kind, comparison.name.empty() ? gap.cause : fmt::format("in {}, {}", comparison.name, gap.cause));
  }
}

std::optional<Gap> Gate::coverage_gap(const Comparison& comparison, const Diagnosis& diagnosis) const {
  const Coverage& coverage = comparison.coverage;
  if (coverage.checked == 0) return Gap{GapKind::kUnjudged, coverage.shortfall()};
  // Dumps of the structure alone are meant for --fail-on unmatched, which needs no values.
  const bool needs_values = !comparison.is_structure_only || !rules_.fails_on(Event::kUnmatched) ||
                            rules_.fails_on(Event::kOverflow);
  // Tokens part only after outputs that were compared, though those may be in an earlier step's dump.
  if (needs_values && diagnosis.has_golden && !diagnosis.largest_error && !diagnosis.have_tokens_parted)
    return Gap{GapKind::kUnjudged, "no output was compared"};
  if (coverage.is_thin()) return Gap{GapKind::kMissing, coverage.shortfall()};
  return std::nullopt;
}

/// The last override that matches a step wins.
const Override* Gate::override_for(const Step& step) {
  const Override* last = nullptr;
  for (std::size_t i = 0; i < rules_.overrides.size(); ++i) {
    if (!rules_.overrides[i].matches(step.name, step.type)) continue;
    is_override_used_[i] = true;
    last = &rules_.overrides[i];
  }
  return last;
}

void Gate::check_rules_were_used(Job& job) {
  for (std::size_t i = 0; i < rules_.overrides.size(); ++i) {
    if (is_override_used_[i]) continue;
    const Override& unused = rules_.overrides[i];
    job.warn(fmt::format("{}: the override for {} matches no row", unused.place,
                         join(unused.operators.empty() ? unused.types : unused.operators, ", ")));
  }
  const auto fail_unjudged = [&](std::string cause) {
    completeness_.add(GapKind::kUnjudged, std::move(cause));
  };
  if (rules_.has_conditions() && !has_judged_condition_)
    fail_unjudged("no condition of --fail-if or --gate applies to any output that was compared");
  if (baseline_ && !baseline_->has_judged())
    fail_unjudged("--baseline has no tensor with metrics in common with this run");
  if (!baseline_ && rules_.fail_on.empty() && !rules_.has_conditions())
    fail_unjudged("the file of --gate states no condition");
}

GateOutcome Gate::finish(Job& job) && {
  check_rules_were_used(job);
  if (baseline_) baseline_->finish(result_ - 1, failures_);
  return std::move(failures_).outcome(std::move(completeness_));
}

}  // namespace ascendtool::diagnosis
