#include "accuracy/compare/modules/comparison.h"

#include <algorithm>

#include "accuracy/compare/modules/baseline_tables.h"
#include "accuracy/compare/modules/evidence.h"
#include "accuracy/compare/modules/measures.h"
#include "accuracy/compare/modules/misplaced_parts.h"
#include "accuracy/compare/modules/status.h"
#include "accuracy/compare/modules/tensor_files.h"
#include "accuracy/mapping/modules/tree/stack_frames.h"
#include "base/text/number_text.h"
#include "base/text/text.h"

namespace ascendtool::compare::modules {
namespace {

using diagnosis::Event;

using diagnosis::Role;
using diagnosis::Step;
using diagnosis::StepIndex;

Role role_of(dump::ItemGroup group) {
  switch (group) {
    case dump::ItemGroup::kInput: return Role::kInput;
    case dump::ItemGroup::kParameter: return Role::kParameter;
    case dump::ItemGroup::kGradient: return Role::kGradient;
    case dump::ItemGroup::kOutput: break;
  }
  return Role::kOutput;
}

template <class Predicate>
const ItemPair* find_pair(const NodeResult& node, const Predicate& is_wanted) {
  const auto found = std::ranges::find_if(node.pairs, is_wanted);
  return found == node.pairs.end() ? nullptr : &*found;
}

const ItemPair* find_status(const NodeResult& node, Status status) {
  return find_pair(node, [&](const ItemPair& pair) { return pair.status == status; });
}

/// Counts the unmatched APIs and experts inside a matched module. A port has its own, or a fused kernel for
/// them.
std::size_t count_rewritten_steps(const Result& result, std::span<const Step> steps) {
  const ModuleTree& tree = result.target;
  NodeValues<std::uint8_t> is_covered(tree);
  for (const NodeId id : tree.depth_first()) {
    const NodeId parent = tree[id].parent;
    if (parent != kNoNode && tree[parent].kind == mapping::NodeKind::kModule)
      is_covered[id] = result.partners[parent] != kNoNode ? 1 : is_covered[parent];
  }
  std::size_t count = 0;
  StepIndex routed_end = 0;
  for (StepIndex index = 0; index < steps.size(); ++index) {
    const Step& step = steps[index];
    const bool is_unmatched = step.is_listed && result.partners[node_id(step)] == kNoNode;
    if (is_unmatched && is_covered[node_id(step)] != 0 &&
        (step.is_api || index < routed_end || step.is_routed_gradient))
      ++count;
    if (step.choice == diagnosis::Choice::kRouting) routed_end = step.choice_end;
  }
  return count;
}

}  // namespace

diagnosis::Execution execution_of(const ModuleTree& tree) {
  diagnosis::Execution execution;
  NodeValues<StepIndex> step_of(tree, diagnosis::kNoStep);
  execution.steps.reserve(static_cast<std::size_t>(tree.size()));
  std::size_t items = 0;
  const auto add_step = [&](NodeId id) {
    const Node& node = tree[id];
    step_of[id] = static_cast<StepIndex>(execution.steps.size());
    execution.steps.push_back({.id = static_cast<std::size_t>(id),
                               .name = node.name,
                               .type = node.parts.class_name,
                               .is_gradient = node.parts.is_gradient(),
                               .is_api = node.parts.is_api});
    items += node.items.size();
  };
  for (const NodeId id : tree.completion_order) add_step(id);
  // A node without an entry in the dump has no values, so its place in the order does not matter.
  for (NodeId id = 0; id < tree.size(); ++id) {
    if (step_of[id] == diagnosis::kNoStep) add_step(id);
  }
  for (NodeId id = 0; id < tree.size(); ++id) {
    if (tree[id].parent != kNoNode) execution.steps[step_of[id]].parent = step_of[tree[id].parent];
  }
  execution.pairs.reserve(items);
  for (const NodeId id : tree.dump_order) {
    for (const dump::Item& item : tree[id].items)
      execution.add({.step = step_of[id], .role = role_of(item.form->group)});
  }
  return execution;
}

diagnosis::StepLabel label_of_node(const ModuleTree& tree, NodeId id) {
  const Node& node = tree[id];
  const Node* const module = module_around(tree, id);
  diagnosis::StepLabel label{node.name, module == nullptr ? "" : std::string(module->parts.path)};
  if (module != nullptr) label.call = fmt::format("{} in {}", node.parts.class_name, label.module);
  if (!node.parts.is_api && node.parts.pass != dump::Pass::kNone && !node.parts.path.empty())
    label.call = fmt::format("{} ({})", node.parts.path, node.parts.class_name);
  if (node.parts.is_gradient() && !label.call.empty()) label.call.insert(0, "the backward pass of ");
  return label;
}

ModuleComparison::ModuleComparison(const Result& result)
    : Comparison(execution_of(result.target)), result_(result) {
  name = result.summary.label();
  coverage = {.noun = "node", .verb = "are matched"};
  replays = result.replay_coverage;
  has_golden = result.summary.has_golden;
  has_nested_calls = true;
  is_structure_only = result.mode() == dump::DumpMode::kStructure;
  from_statistics = result.mode() == dump::DumpMode::kStatistics;
  for (StepIndex step = 0; step < steps.size(); ++step) {
    const NodeId id = node_id(steps[step]);
    steps[step].is_listed = result.view == View::kGraph || !result[id].pairs.empty();
    // A joined node is in no dump, so a member lends it its name and counts for it.
    if (result.target[id].is_joined()) {
      steps[step].name =
          result.target[find_guilty_member(result, id).value_or(result.target[id].members.front())].name;
      continue;
    }
    coverage.total += steps[step].is_listed ? 1 : 0;
    coverage.checked += steps[step].is_listed && result.partners[id] != kNoNode ? 1 : 0;
  }
  if (!has_golden && replays) coverage = {replays->replayed, replays->total(), "call", "could be replayed"};
  add_pair_evidence(result, *this);
  add_step_evidence(result, *this);
  if (result.conventions.is_port) coverage.rewritten = count_rewritten_steps(result, steps);
  add_history();
  for (const ModuleTree* side : {&result.golden, &result.target}) {
    const NodeId id = has_golden ? find_active_dropout(*side) : kNoNode;
    if (id != kNoNode)
      dropout = fmt::format("the {}, first at {}", side == &result.target ? "target" : "golden",
                            label_of_node(*side, id).subject());
  }
}

void ModuleComparison::add_history() {
  const std::optional<EarlierStep>& earlier = result_.earlier_step;
  if (!earlier) return;
  if (earlier->gradient_error) trained_in = {earlier->number, *earlier->gradient_error};
  const auto tokens = std::ranges::find_if(
      pairs, [](const diagnosis::Pair& pair) { return pair.is_fed() && pair.is_discrete; });
  if (tokens != pairs.end() && tokens->is_sampled_token)
    generation = {earlier->decode_steps, earlier->largest_error, earlier->have_tokens_parted};
}

NodeId ModuleComparison::node_of(std::size_t pair) const { return node_id(steps[pairs[pair].step]); }

const ItemPair* ModuleComparison::items_of(std::size_t pair) const {
  const std::vector<ItemPair>& items = result_[node_of(pair)].pairs;
  return items.empty() ? nullptr : &items[pair - steps[pairs[pair].step].first_pair];
}

diagnosis::Place ModuleComparison::place_of(std::size_t pair) const {
  const Step& step = steps[pairs[pair].step];
  const Node& node = result_.target[node_id(step)];
  return {result_.view == View::kTable ? pair : step.id,
          node.name + node.items[pair - step.first_pair].form->suffix};
}

diagnosis::Place ModuleComparison::place_of_node(const Step& step, const ItemPair* shown) const {
  if (result_.view == View::kGraph || shown == nullptr) return {step.id, std::string(step.name)};
  return place_of(step.first_pair + static_cast<std::size_t>(shown - result_[node_id(step)].pairs.data()));
}

diagnosis::Place ModuleComparison::place_of_step(std::size_t pair) const {
  return place_of_node(steps[pairs[pair].step],
                       find_pair(result_[node_of(pair)], &ItemPair::is_tensor_result));
}

diagnosis::StepLabel ModuleComparison::label_of(StepIndex step) const {
  const NodeId id = node_id(steps[step]);
  diagnosis::StepLabel label = label_of_node(
      result_.target, result_.target[id].is_joined() ? find_guilty_member(result_, id).value_or(id) : id);
  label.title = steps[step].name;
  const auto begun =
      static_cast<std::size_t>(std::ranges::upper_bound(decode_starts, step) - decode_starts.begin());
  if (begun > 0) label.moment = fmt::format("decode step {}", generation.decode_steps + begun);
  return label;
}

std::string ModuleComparison::source_of(StepIndex step) const {
  const Node& node = result_.target[node_id(steps[step])];
  // A backward call runs far from the model's code.
  const Node& forward = node.parts.is_gradient() && node.twin != kNoNode ? result_.target[node.twin] : node;
  return forward.stack ? mapping::calling_line(*forward.stack) : "";
}

std::string ModuleComparison::differing_argument(StepIndex step) const {
  return describe_differing_argument(result_, node_id(steps[step]));
}

std::string ModuleComparison::differing_input(std::size_t pair) const {
  const ItemPair* const items = items_of(pair);
  return items == nullptr ? "" : describe_differing_input(result_, node_of(pair), *items, pairs[pair]);
}

std::optional<diagnosis::EarlierSuspect> ModuleComparison::fused_suspect(std::size_t pair) const {
  const ItemPair* const items = items_of(pair);
  std::optional<FusedSuspect> found =
      items == nullptr ? std::nullopt : find_fused_suspect(result_, node_of(pair), *items);
  if (!found) return std::nullopt;
  const auto step = static_cast<StepIndex>(std::ranges::find(steps, found->node, node_id) - steps.begin());
  return diagnosis::EarlierSuspect{step, found->is_misplaced, std::move(found->detail)};
}

std::string ModuleComparison::note_of(std::size_t pair) const {
  const ItemPair* const items = items_of(pair);
  return items == nullptr || items->golden == nullptr ? "no partner" : "its values could not be compared";
}

std::optional<double> ModuleComparison::metric_of(std::size_t pair, const std::string& metric) const {
  const ItemPair* const items = items_of(pair);
  const Measure* const measure = find_measure(result_.mode(), metric);
  if (items == nullptr || items->golden == nullptr || items->is_ignored || measure == nullptr)
    return std::nullopt;
  return measure->of(*items).judged;
}

/// Integers have no mean and no norm, and a single element has no cosine, so those are not missed.
bool ModuleComparison::lacks_metric(std::size_t pair, const std::string& metric) const {
  const ItemPair* const items = items_of(pair);
  const Measure* const measure = find_measure(result_.mode(), metric);
  if (items == nullptr || measure == nullptr || !items->is_of_floats() || items->target->form->count == 0 ||
      items->tensors || items->has(Reason::kUnreadable))
    return false;
  return !measure->of(*items).number;
}

std::optional<diagnosis::Distance> ModuleComparison::distance_of(std::size_t pair) const {
  const ItemPair* const items = items_of(pair);
  return items == nullptr ? std::nullopt : table_distance(*items, result_.mode());
}

/// A node is named once, at its first such tensor. Nodes whose inputs are normal are listed first.
std::optional<diagnosis::Incident> ModuleComparison::overflow_at(const Step& step) const {
  const std::vector<std::size_t> positions = overflowing_items(result_, node_id(step));
  if (positions.empty()) return std::nullopt;
  const dump::Item& item = result_.target[node_id(step)].items[positions.front()];
  return diagnosis::Incident{place_of(step.first_pair + positions.front()),
                             fmt::format("Max {}, Min {}", brief(item[dump::Statistic::kMax].value_or(0)),
                                         brief(item[dump::Statistic::kMin].value_or(0))),
                             item.form->is_result() ? 1.0 : 0.0};
}

/// `--fail-on warning` also fails on an error.
std::optional<diagnosis::Incident> ModuleComparison::incident_at(const Step& step, Event event) const {
  if (event == Event::kOverflow) return overflow_at(step);
  const NodeResult& node = result_[node_id(step)];
  if (event == Event::kUnmatched) {
    const ItemPair* const unmatched = find_status(node, Status::kUnmatched);
    if (node.status != Status::kUnmatched && unmatched == nullptr) return std::nullopt;
    return diagnosis::Incident{place_of_node(step, unmatched), "no partner"};
  }
  const bool is_error = node.status == Status::kError;
  if (!is_error && (node.status != Status::kWarning || event != Event::kWarning)) return std::nullopt;
  const ItemPair* const worst = find_status(node, node.status);
  return diagnosis::Incident{
      place_of_node(step, worst),
      worst == nullptr ? "one of its APIs does not pass" : join(worst->reason_texts(), "; "),
      is_error ? 1.0 : 0.0};
}

std::vector<diagnosis::Incident> ModuleComparison::incidents_of(Event event) const {
  std::vector<diagnosis::Incident> incidents;
  if (!has_golden && event != Event::kOverflow && (!replays || event == Event::kUnmatched)) return incidents;
  for (const Step& step : steps) {
    std::optional<diagnosis::Incident> incident = step.is_listed ? incident_at(step, event) : std::nullopt;
    if (incident) incidents.push_back(std::move(*incident));
  }
  return incidents;
}

std::optional<diagnosis::OpenPair> ModuleComparison::open(std::size_t pair) const {
  const ItemPair* const items = items_of(pair);
  return items == nullptr ? std::nullopt : open_tensor_files(result_, node_of(pair), *items);
}

}  // namespace ascendtool::compare::modules
