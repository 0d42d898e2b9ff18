#include "accuracy/diagnosis/gate/gate.h"

#include <cmath>

#include "base/non_finite.h"
#include "base/text/number_text.h"
#include "base/text/text.h"

namespace ascendtool::diagnosis {
namespace {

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

}  // namespace

Gate::Gate(const GateRequest& request, Vocabulary vocabulary)
    : vocabulary_(std::move(vocabulary)),
      rules_(read_rules(request, vocabulary_)),
      is_override_used_(rules_.overrides.size()) {}

void Gate::judge(const Comparison& comparison, const Diagnosis* diagnosis) {
  for (const Event event : vocabulary_.events) {
    if (!rules_.fails_on(event)) continue;
    if (event != Event::kDivergence) {
      judge_incidents(comparison, event);
    } else if (diagnosis != nullptr) {
      judge_divergence(comparison, *diagnosis);
    }
  }
  if (!rules_.fail_if.empty() || !rules_.overrides.empty()) {
    for (const Step& step : comparison.steps) {
      if (step.is_listed) judge_conditions(comparison, step);
    }
  }
  if (baseline_) baseline_->judge(comparison, result_, failures_);
  ++result_;
}

void Gate::judge_divergence(const Comparison& comparison, const Diagnosis& diagnosis) {
  if (!diagnosis.first_divergence) return;
  const Finding& first = *diagnosis.first_divergence;
  const Place place = comparison.place_of_step(first.pair);
  failures_.add({result_, place.row, place.name, std::string(event_name(Event::kDivergence)), first.error,
                 fmt::format("error {}, after at most {} before", brief(first.error), brief(first.earlier))},
                diagnosis.largest_jump, tolerance_remedy);
}

void Gate::judge_incidents(const Comparison& comparison, Event event) {
  for (Incident& incident : comparison.incidents_of(event)) {
    failures_.add({result_, incident.place.row, std::move(incident.place.name),
                   std::string(event_name(event)), kNaN, std::move(incident.detail)},
                  incident.severity);
  }
}

void Gate::judge_conditions(const Comparison& comparison, const Step& step) {
  const std::vector<Condition>& conditions = conditions_for(step);
  for (std::size_t pair = step.first_pair; pair < step.first_pair + step.pair_count; ++pair) {
    for (const Condition& condition : conditions) {
      const std::optional<double> value = comparison.metric_of(pair, condition.metric);
      has_judged_condition_ = has_judged_condition_ || value;
      if (!value || !condition.is_met_by(*value)) continue;
      const Place place = comparison.place_of(pair);
      failures_.add({result_, place.row, place.name, condition.text, *value,
                     std::isnan(*value) ? "not a number" : fmt::format("{:.7g}", *value)},
                    excess_of(*value, condition), threshold_remedy(condition));
    }
  }
}

/// The last override that matches a step wins.
const std::vector<Condition>& Gate::conditions_for(const Step& step) {
  const std::vector<Condition>* conditions = &rules_.fail_if;
  for (std::size_t i = 0; i < rules_.overrides.size(); ++i) {
    if (!rules_.overrides[i].matches(step.name, step.type)) continue;
    is_override_used_[i] = true;
    conditions = &rules_.overrides[i].fail_if;
  }
  return *conditions;
}

GateOutcome Gate::finish(Job& job) && {
  for (std::size_t i = 0; i < rules_.overrides.size(); ++i) {
    if (is_override_used_[i]) continue;
    const Override& unused = rules_.overrides[i];
    job.warn(fmt::format("{}: the override for {} matches no row", unused.place,
                         join(unused.operators.empty() ? unused.types : unused.operators, ", ")));
  }
  if (rules_.has_conditions() && !has_judged_condition_)
    fail_unjudged("no condition of --fail-if or --gate applies to any tensor that was compared");
  if (baseline_) {
    baseline_->finish(result_ - 1, failures_);
  } else if (rules_.fail_on.empty() && !rules_.has_conditions()) {
    fail_unjudged("the file of --gate states no condition");
  }
  return std::move(failures_).outcome();
}

}  // namespace ascendtool::diagnosis
