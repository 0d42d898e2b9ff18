#include "accuracy/compare/modules/gate_setup.h"

#include <set>

#include "accuracy/compare/modules/baseline_tables.h"
#include "accuracy/compare/modules/measures.h"
#include "base/text/text.h"

namespace ascendtool::compare::modules {
namespace {

diagnosis::Vocabulary vocabulary_of(dump::DumpMode mode) {
  const auto metric = [mode](std::string_view name, std::string_view place) {
    if (const Measure* measure = find_measure(mode, name)) return std::string(measure->name);
    std::vector<std::string> names;
    for (const Measure& measure : measures_of(mode)) names.emplace_back(measure.name);
    if (mode == dump::DumpMode::kTensor) names.emplace_back(diagnosis::kBaselineMetric);
    fail("{}: {} dumps have no metric '{}'{}; theirs are: {}", place, dump::mode_name(mode), name,
         find_measure(dump::DumpMode::kTensor, name) == nullptr ? "" : ", which needs the task `tensor`",
         list_first(names, names.size()));
  };
  using enum diagnosis::Event;
  return {{kError, kWarning, kUnmatched, kDivergence, kOverflow}, metric};
}

/// Only `compare` replays a dump that has no golden.
bool needs_golden(const diagnosis::Rules& rules, const Request& request) {
  const bool needs_partners = request.view == View::kTable
                                  ? rules.fails_on(diagnosis::Event::kUnmatched)
                                  : rules.fail_on != std::set{diagnosis::Event::kOverflow};
  return needs_partners || rules.has_conditions() || !request.gates.baseline_path.empty();
}

}  // namespace

diagnosis::Gate prepare_gate(const Request& request, const mapping::DumpPlan& plan, dump::DumpMode mode,
                             Job& job) {
  diagnosis::Gate gate(request.gates, vocabulary_of(mode));
  for (const Gap& gap : plan.gaps) gate.add_gap(gap);
  if (!request.has_golden() && needs_golden(gate.rules(), request)) {
    gate.add_gap(
        {GapKind::kUnjudged,
         fmt::format("without a golden (-gp), only --fail-on {} can be judged",
                     request.view == View::kTable ? "divergence, error, warning and overflow" : "overflow")});
  }
  if (request.gates.baseline_path.empty()) return gate;
  std::vector<DumpNumbers> planned;
  planned.reserve(plan.pairs.size());
  for (const mapping::DumpPair& pair : plan.pairs)
    planned.push_back({pair.target.first().step, pair.target.first().rank});
  gate.use_baselines(read_baseline_tables(request, mode, planned), job);
  return gate;
}

void apply_gate(diagnosis::Gate& gate, const ModuleComparison& comparison, const Summary& summary, Job& job) {
  if (summary.has_golden && summary.has_too_few_matches()) {
    job.warn(fmt::format("--fail-on and the other gates fail: only {} of {} in {} are matched",
                         summary.compared(), count_of(comparison.coverage.total, "node"),
                         summary.target_path));
  }
  gate.judge(comparison, summary.is_judged() ? &summary.diagnosis : nullptr);
}

}  // namespace ascendtool::compare::modules
