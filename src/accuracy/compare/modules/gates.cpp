#include "accuracy/compare/modules/gates.h"

#include <algorithm>

#include "accuracy/compare/modules/measures.h"
#include "base/text/number_text.h"
#include "base/text/text.h"

namespace ascendtool::compare::modules {
namespace {

Vocabulary vocabulary_of(dump::DumpMode mode) {
  const auto metric = [mode](std::string_view name, std::string_view place) {
    std::vector<std::string> names;
    for (const Measure& measure : measures_of(mode)) {
      if (equal_ignoring_case(names.emplace_back(measure.name), name)) return names.back();
    }
    fail("{}: {} dumps have no metric '{}'; theirs are: {}", place, dump::mode_name(mode), name,
         list_first(names, names.size()));
  };
  return {{Event::kError, Event::kWarning, Event::kUnmatched, Event::kDivergence}, metric};
}

}  // namespace

/// A node of a result.
struct GateJudge::Place {
  const Result& result;
  std::size_t position;
  NodeId id;
  std::size_t first_row;

  const Node& node() const { return result.target[id]; }
  const std::vector<ItemPair>& pairs() const { return result[id].pairs; }

  GateFailure at_item(const ItemPair& pair) const {
    const auto item = static_cast<std::size_t>(&pair - pairs().data());
    return {position, result.view == View::kTable ? first_row + item : static_cast<std::size_t>(id),
            node().name + pair.target->form->suffix};
  }

  /// `shown` is the row that stands for the node in the table.
  GateFailure at_node(Event event, const ItemPair* shown, std::string detail) const {
    GateFailure failure = result.view == View::kTable && shown != nullptr
                              ? at_item(*shown)
                              : GateFailure{position, id, node().name};
    failure.condition = event_name(event);
    failure.detail = std::move(detail);
    return failure;
  }

  template <class Predicate>
  const ItemPair* find_pair(const Predicate& is_wanted) const {
    const auto found = std::ranges::find_if(pairs(), is_wanted);
    return found == pairs().end() ? nullptr : &*found;
  }
};

GateJudge::GateJudge(const GateRequest& request, dump::DumpMode mode)
    : rules_(read_rules(request, vocabulary_of(mode))) {}

void GateJudge::judge(const Result& result, std::size_t position, Job& job) {
  const Summary& summary = result.summary;
  if (summary.has_too_few_matches()) {
    const std::string reason =
        fmt::format("only {} of {} in {} are matched", summary.compared,
                    count_of(summary.compared + summary.not_compared, "node"), summary.target_path);
    job.warn("--fail-on and the other gates fail: " + reason);
    findings_.add_idle(reason);
  }
  std::size_t row = 0;
  for (const NodeId id :
       result.view == View::kTable ? result.target.dump_order : mapping::counting_order(result.target)) {
    const Place place{result, position, id, std::exchange(row, row + result[id].pairs.size())};
    if (!summary.has_golden || (result.view == View::kTable && place.pairs().empty())) continue;
    judge_status(place);
    judge_divergence(place);
    judge_conditions(place);
  }
}

void GateJudge::judge_status(const Place& place) {
  const Status status = place.result[place.id].status;
  const ItemPair* const unmatched =
      place.find_pair([](const ItemPair& pair) { return pair.status == Status::kUnmatched; });
  if (rules_.fails_on(Event::kUnmatched) && (status == Status::kUnmatched || unmatched != nullptr)) {
    findings_.add(place.at_node(Event::kUnmatched, unmatched, "no partner"), 0);
  }
  if (status != Status::kError && status != Status::kWarning) return;
  const ItemPair* const worst = place.find_pair([&](const ItemPair& pair) { return pair.status == status; });
  const std::string detail =
      worst == nullptr ? "one of its APIs does not pass" : join(worst->reason_texts(), "; ");
  const double gravity = status == Status::kError ? 1 : 0;
  if (rules_.fails_on(Event::kError) && status == Status::kError)
    findings_.add(place.at_node(Event::kError, worst, detail), gravity);
  if (rules_.fails_on(Event::kWarning)) findings_.add(place.at_node(Event::kWarning, worst, detail), gravity);
}

void GateJudge::judge_divergence(const Place& place) {
  const std::optional<Jump>& first = place.result.summary.first_divergence;
  if (!rules_.fails_on(Event::kDivergence) || !first || first->node != place.id) return;
  double largest_jump = 0;
  for (const NodeResult& node : place.result.nodes)
    largest_jump = std::max(largest_jump, node.jumps ? node.error.value_or(0) : 0);
  const ItemPair* const shown = place.find_pair(
      [](const ItemPair& pair) { return pair.is_of_tensors() && pair.target->form->is_result(); });
  GateFailure failure = place.at_node(
      Event::kDivergence, shown,
      fmt::format("error {}, after at most {} before", brief(first->error), brief(first->earlier)));
  failure.value = first->error;
  findings_.add(std::move(failure), largest_jump, tolerance_remedy);
}

void GateJudge::judge_conditions(const Place& place) {
  if (rules_.fail_if.empty() && rules_.overrides.empty()) return;
  const std::vector<Condition>& conditions =
      conditions_.conditions_for(place.node().name, std::string(place.node().parts.class_name));
  if (always_passes(place.node())) return;
  const std::span<const Measure> measures = measures_of(place.result.mode());
  for (const ItemPair& pair : place.pairs()) {
    if (pair.golden == nullptr) continue;
    conditions_.judge(conditions, place.at_item(pair), [&](const std::string& metric) {
      const auto measure = std::ranges::find(measures, metric, &Measure::name);
      return measure == measures.end() ? std::nullopt : measure->of(pair).judged;
    });
  }
}

GateOutcome GateJudge::finish(Job& job) && {
  conditions_.finish(job);
  if (rules_.fail_on.empty() && !rules_.has_conditions())
    findings_.add_idle("the file of --gate states no condition");
  return std::move(findings_).outcome();
}

}  // namespace ascendtool::compare::modules
