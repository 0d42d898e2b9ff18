#include "accuracy/compare/gate/condition_judge.h"

#include <fmt/core.h>

#include <cmath>
#include <limits>

#include "base/text/text.h"

namespace ascendtool::compare {
namespace {

Findings::Remedy threshold_remedy(const Condition& condition) {
  return [condition](double excess) {
    const double threshold = condition.below ? -round_above(excess) : round_above(excess);
    return fmt::format("{}{}{}{:.10g} would have passed", condition.metric, condition.below ? '<' : '>',
                       condition.or_equal ? "=" : "", threshold + 0.0);
  };
}

}  // namespace

const std::vector<Condition>& ConditionJudge::conditions_for(const std::string& name,
                                                             const std::string& type) {
  const std::vector<Condition>* conditions = &rules_.fail_if;
  for (std::size_t i = 0; i < rules_.overrides.size(); ++i) {
    if (!rules_.overrides[i].matches(name, type)) continue;
    used_[i] = true;
    conditions = &rules_.overrides[i].fail_if;
  }
  return *conditions;
}

void ConditionJudge::judge(const std::vector<Condition>& conditions, const GateFailure& row,
                           const ValueOf& value_of) {
  for (const Condition& condition : conditions) {
    const std::optional<double> value = value_of(condition.metric);
    judged_any_ = judged_any_ || value;
    if (!value || !condition.is_met_by(*value)) continue;
    const bool is_nan = std::isnan(*value);
    const double excess = is_nan            ? std::numeric_limits<double>::infinity()
                          : condition.below ? -*value
                                            : *value;
    findings_.add({row.result, row.row, row.tensor, condition.text, *value,
                   is_nan ? "not a number" : fmt::format("{:.7g}", *value)},
                  excess, threshold_remedy(condition));
  }
}

void ConditionJudge::finish(Job& job) {
  if (rules_.has_conditions() && !judged_any_) {
    findings_.add_idle("no condition of --fail-if or --gate applies to any tensor that was compared");
  }
  for (std::size_t i = 0; i < rules_.overrides.size(); ++i) {
    const Override& other = rules_.overrides[i];
    if (used_[i]) continue;
    job.warn(fmt::format("{}: the override for {} matches no row", other.place,
                         join(other.operators.empty() ? other.types : other.operators, ", ")));
  }
}

}  // namespace ascendtool::compare
