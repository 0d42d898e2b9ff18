#include <algorithm>
#include <map>
#include <set>

#include "accuracy/compare/modules/evidence.h"
#include "accuracy/compare/modules/missing_calls.h"
#include "accuracy/diagnosis/ties.h"
#include "base/text/text.h"

namespace ascendtool::compare::modules {
namespace {

using diagnosis::Choice;
using diagnosis::Comparison;
using diagnosis::kNoStep;
using diagnosis::Pair;
using diagnosis::Step;
using diagnosis::StepIndex;
using mapping::NodeKind;

Choice choice_of(const ModuleTree& tree, const Node& node, bool has_modules) {
  if (node.parts.pass != dump::Pass::kForward) return Choice::kNone;
  const std::string_view name = node.parts.class_name;
  if (!node.parts.is_api)
    return diagnosis::is_router_name(node.parts.path) ? Choice::kRouting : Choice::kNone;
  const bool picks_best = name == "topk" || contains(name, "moe_gating_top_k");
  const bool ranks = picks_best || name == "sort" || name == "argsort" || name == "argmax";
  if (node.parent != kNoNode && tree[node.parent].kind == NodeKind::kModule)
    return ranks ? Choice::kRouting : Choice::kNone;
  // Outside the model's modules, the code that samples a token ranks the scores.
  if (has_modules) return ranks ? Choice::kSampling : Choice::kNone;
  return picks_best ? Choice::kRouting : Choice::kNone;
}

/// What a choice decides lies in the rest of the module around it, or around its router.
void mark_choices(const Result& result, Comparison& comparison) {
  std::vector<Step>& steps = comparison.steps;
  std::vector<StepIndex> last_call(steps.size());
  const bool has_modules = std::ranges::any_of(
      result.target.roots, [&](NodeId id) { return result.target[id].kind == NodeKind::kModule; });
  for (StepIndex index = 0; index < steps.size(); ++index) {
    steps[index].choice = choice_of(result.target, result.target[node_id(steps[index])], has_modules);
    // Nodes without an entry come after all others, wherever they were called.
    if (steps[index].parent != kNoStep && result.target[node_id(steps[index])].has_entry)
      last_call[steps[index].parent] = index;
  }
  for (Step& step : steps) {
    if (step.choice == Choice::kNone) continue;
    StepIndex scope = step.parent;
    while (scope != kNoStep && steps[scope].choice != Choice::kNone) scope = steps[scope].parent;
    step.choice_end = scope == kNoStep ? static_cast<StepIndex>(steps.size()) : last_call[scope] + 1;
  }
}

/// An optimiser works on gradients, and inherits their noise. The gradients inside a block with a router
/// belong to whatever tokens it chose, and without modules any gradient may.
void mark_gradients(const Result& result, Comparison& comparison) {
  const ModuleTree& tree = result.target;
  std::set<std::string_view> blocks;
  for (const Step& step : comparison.steps) {
    if (step.choice == Choice::kRouting)
      blocks.insert(step.choice_end < comparison.steps.size()
                        ? tree[node_id(comparison.steps[step.choice_end])].parts.path
                        : "");
  }
  const auto is_in_block = [&](std::string_view path) {
    while (!path.empty() && !blocks.contains(path)) path = dump::without_last_fields(path, 1);
    return blocks.contains(path);
  };
  for (Step& step : comparison.steps) {
    const Node* const module = module_around(tree, node_id(step));
    const std::string_view path = (module == nullptr ? tree[node_id(step)] : *module).parts.path;
    step.is_gradient = step.is_gradient || path == "optimizer" || path == "clip_grad";
    step.is_routed_gradient = step.is_gradient && !blocks.empty() && is_in_block(path);
  }
}

/// Returns for each API how many calls of the same function its parent made before it.
NodeValues<int> ordinals_of(const ModuleTree& tree) {
  NodeValues<int> ordinals(tree);
  std::map<std::string_view, int> counts;
  for (NodeId id = 0; id < tree.size(); ++id) {
    counts.clear();
    for (const NodeId child : tree[id].children) {
      if (tree[child].parts.is_api) ordinals[child] = counts[tree[child].parts.class_name]++;
    }
  }
  return ordinals;
}

/// APIs are numbered through the whole run. One more call on one side gives each later name to another call.
void mark_shifted_calls(const Result& result, Comparison& comparison) {
  const ModuleTree& target = result.target;
  const ModuleTree& golden = result.golden;
  const auto is_in_step = [&](const Step& step) { return result.partners[node_id(step)] == node_id(step); };
  if (!result.are_alike || std::ranges::all_of(comparison.steps, is_in_step)) return;
  const NodeValues<int> own = ordinals_of(target);
  const NodeValues<int> other = ordinals_of(golden);
  for (Step& step : comparison.steps) {
    const NodeId id = node_id(step);
    const NodeId partner = result.partners[id];
    const Node* const module = partner == kNoNode ? nullptr : module_around(target, id);
    const Node* const golden_module = module == nullptr ? nullptr : module_around(golden, partner);
    if (golden_module == nullptr || result.partners[target[id].parent] == kNoNode) continue;
    step.is_shifted =
        result.partners[target[id].parent] != golden[partner].parent || own[id] != other[partner];
  }
}

void mark_checked_calls(const Result& result, Comparison& comparison) {
  std::vector<Step>& steps = comparison.steps;
  for (Step& step : steps) {
    step.is_call = result.target[node_id(step)].kind != NodeKind::kCollection;
    step.has_checked_calls = !result.target[node_id(step)].children.empty();
  }
  for (const Step& step : steps) {
    const bool is_checked =
        !step.is_shifted && std::ranges::any_of(comparison.pairs_of(step), &Pair::is_evidence);
    if (step.parent != kNoStep && !is_checked && computes(result.target[node_id(step)]))
      steps[step.parent].has_checked_calls = false;
  }
}

}  // namespace

void add_step_evidence(const Result& result, Comparison& comparison) {
  mark_choices(result, comparison);
  mark_gradients(result, comparison);
  if (result.summary.has_golden) mark_shifted_calls(result, comparison);
  mark_checked_calls(result, comparison);
}

}  // namespace ascendtool::compare::modules
