#include "accuracy/compare/gate/gates.h"

#include <algorithm>
#include <cmath>

#include "accuracy/compare/gate/condition_judge.h"
#include "accuracy/compare/gate/regressions.h"
#include "base/text/number_text.h"
#include "base/text/text.h"

namespace ascendtool::compare {
namespace {

std::string require_metric(std::string_view name, std::string_view place, Columns& columns, Gates& gates) {
  const std::optional<Column> column = is_digits(name) ? std::nullopt : columns.require(name);
  if (!column)
    fail("{}: there is no metric '{}'{}", place, name, suggest_nearest(name, columns.known_names()));
  if (column->metric != nullptr && column->metric->value == nullptr) {
    fail("{}: {} is not one number, so no threshold applies to it", place, column->name);
  }
  gates.columns.emplace(column->name, *column);
  return column->name;
}

/// Applies the rules to one result after another.
class RuleJudge {
 public:
  RuleJudge(const Gates& gates, Findings& findings)
      : rules_(gates.rules),
        columns_(gates.columns),
        findings_(findings),
        conditions_(gates.rules, findings) {}

  void judge(const Result& result, std::size_t position) {
    can_overflow_ = can_overflow_ || result.subject.can_overflow();
    if (rules_.fails_on(Event::kDivergence)) judge_divergence(result, position);
    for (std::size_t i = 0; i < result.rows.size(); ++i) {
      const Row& row = result.rows[i];
      const std::vector<Condition>& conditions = conditions_.conditions_for(row.operator_name, row.op_type);
      if (!row.counts_for) continue;
      const GateFailure here{position, i, row.tensor_name()};
      judged_any_ = judged_any_ || row.measurement;
      judged_float16_ = judged_float16_ || row.overflow;
      if (row.overflow.value_or(false))
        add_event(Event::kOverflow, here, "a value of magnitude 65504 or more");
      if (is_unmatched(result.subject, row)) add_event(Event::kUnmatched, here, row.note);
      if (!row.measurement) continue;
      conditions_.judge(conditions, here,
                        [&](const std::string& metric) { return columns_.at(metric).value(row); });
    }
  }

  void finish(Job& job) {
    if (!rules_.fail_on.empty() && !judged_any_) {
      findings_.add_idle(
          "--fail-on has no tensor to judge: only weights that the compiler folded were compared");
    }
    conditions_.finish(job);
    if (!rules_.fails_on(Event::kOverflow)) return;
    if (!can_overflow_) {
      findings_.add_idle("--fail-on overflow has nothing to judge in host arrays under -q");
    } else if (!judged_float16_) {
      job.warn("--fail-on overflow looks at float16 alone, and no tensor here is float16");
    }
  }

 private:
  static bool is_unmatched(const Subject& subject, const Row& row) {
    if (subject.paired_by != PairedBy::kNetwork) return !row.measurement;
    return row.cause == Cause::kNoGolden || row.cause == Cause::kShapesDiffer ||
           row.cause == Cause::kLayoutUnknown;
  }

  void add_event(Event event, GateFailure failure, std::string detail) {
    if (!rules_.fails_on(event)) return;
    failure.condition = event_name(event);
    failure.detail = std::move(detail);
    findings_.add(std::move(failure), 0);
  }

  void judge_divergence(const Result& result, std::size_t position) {
    const OperatorError* const first = result.first_divergence();
    if (first == nullptr || !result.judgement) return;
    double largest_jump = 0;
    for (const OperatorError& op : result.judgement->errors) {
      if (op.is_jump()) largest_jump = std::max(largest_jump, op.error);
    }
    findings_.add(
        {position, first->row, result.rows[first->row].tensor_name(),
         std::string(event_name(Event::kDivergence)), first->error,
         fmt::format("error {}, after at most {} before", brief(first->error), brief(first->earlier))},
        largest_jump, tolerance_remedy);
  }

  const Rules& rules_;
  const std::map<std::string, Column>& columns_;
  Findings& findings_;
  ConditionJudge conditions_;
  bool can_overflow_ = false;
  bool judged_any_ = false;
  bool judged_float16_ = false;
};

}  // namespace

std::optional<Gates> prepare_gates(const Request& request, const std::vector<std::string>& result_names,
                                   Columns& columns) {
  const GateRequest& asked = request.gates;
  if (asked.empty()) return std::nullopt;
  Gates gates;
  const auto metric = [&](std::string_view name, std::string_view place) {
    return require_metric(name, place, columns, gates);
  };
  gates.rules = read_rules(asked, {{kOperatorEvents.begin(), kOperatorEvents.end()}, metric});
  if (result_names.empty() && (!gates.rules.fail_on.empty() || !asked.baseline_path.empty())) {
    const std::string option = !asked.baseline_path.empty() ? "--baseline"
                               : asked.fail_on.empty()      ? asked.gate_path + ": fail_on"
                                                            : "--fail-on";
    fail("{} needs a whole run; a single tensor is judged with --fail-if", option);
  }
  if (!asked.baseline_path.empty()) {
    gates.baseline = {read_baselines(asked.baseline_path, result_names),
                      columns.require(kBaselineMetric).value_or(Column{}), asked.baseline_factor,
                      request.directory_filter.device || request.directory_filter.step};
  }
  return gates;
}

GateOutcome apply_gates(const Gates& gates, const std::vector<Result>& results, Job& job) {
  Findings findings;
  RuleJudge judge(gates, findings);
  for (std::size_t i = 0; i < results.size(); ++i) judge.judge(results[i], i);
  judge.finish(job);
  if (gates.baseline) {
    find_regressions(*gates.baseline, results, findings);
  } else if (gates.rules.fail_on.empty() && !gates.rules.has_conditions()) {
    findings.add_idle("the file of --gate states no condition");
  }
  return std::move(findings).outcome();
}

}  // namespace ascendtool::compare
