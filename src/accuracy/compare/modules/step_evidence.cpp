#include <algorithm>
#include <ranges>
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

/// Returns whether two matched modules call other functions, or the same in another order.
bool is_rewritten(const Result& result, NodeId id) {
  const auto functions_of = [](const ModuleTree& tree, NodeId module) {
    return tree[module].children |
           std::views::filter([&](NodeId child) { return tree[child].parts.is_api; }) |
           std::views::transform([&](NodeId child) { return tree[child].parts.class_name; });
  };
  return !std::ranges::equal(functions_of(result.target, id),
                             functions_of(result.golden, result.partners[id]));
}

/// Returns the largest error of a step's floats in one role.
std::optional<double> error_in(const Comparison& comparison, const Step& step, diagnosis::Role role) {
  std::optional<double> largest;
  for (const Pair& pair : comparison.pairs_of(step)) {
    if (pair.role == role && !pair.is_discrete) largest = std::max(largest, pair.error);
  }
  return largest;
}

/// In a tensor dump, a pair is estimated from its statistics if its shapes do not fit.
bool has_other_shapes(const Comparison& comparison, const Step& api) {
  return std::ranges::any_of(comparison.pairs_of(api), [&](const Pair& pair) {
    return pair.has_other_size || (pair.error && pair.is_estimate && comparison.replays);
  });
}

/// In a module that was written anew, two calls of one function need not do the same work. Such a pair is
/// believed only if it is given the same, and if its error is still there when the module ends.
bool is_same_call(const Comparison& comparison, const Step& api, const Step& module, bool is_port) {
  using enum diagnosis::Role;
  constexpr double kRounding = 0.02;
  const std::optional<double> result = error_in(comparison, module, kOutput);
  if (!result) return !is_port;
  const double given = error_in(comparison, module, kInput).value_or(0);
  return *result > 2 * given && !has_other_shapes(comparison, api) &&
         error_in(comparison, api, kInput) <= std::max(2 * given, kRounding) &&
         error_in(comparison, api, kOutput) <= 4 * *result;
}

/// Even the same functions in the same order may be given other things, such as heads in another order.
bool is_given_other_things(const Comparison& comparison, const Step& api, const Step& module) {
  using enum diagnosis::Role;
  constexpr double kFarOff = 0.25;
  const std::optional<double> result = error_in(comparison, module, kOutput);
  const std::optional<double> own =
      std::max(error_in(comparison, api, kInput), error_in(comparison, api, kOutput));
  return result && (own > std::max(kFarOff, 10 * *result) || has_other_shapes(comparison, api));
}

void mark_shifted_calls(const Result& result, Comparison& comparison) {
  std::vector<Step>& steps = comparison.steps;
  std::vector<std::optional<bool>> rewritten(steps.size());
  // A port prepares its data, and picks from its results, with calls of its own.
  const bool has_glue_code =
      result.conventions.is_port && result.target.has_modules() && result.golden.has_modules();
  for (Step& step : steps) {
    const NodeId id = node_id(step);
    if (result.partners[id] == kNoNode || !step.is_api) continue;
    const NodeId module = result.target[id].parent;
    if (module_around(result.target, id) == nullptr || result.partners[module] == kNoNode) {
      step.is_shifted =
          has_glue_code && std::ranges::any_of(comparison.pairs_of(step), &Pair::has_other_size);
      continue;
    }
    std::optional<bool>& is_other = rewritten[step.parent];
    if (!is_other) is_other = is_rewritten(result, module);
    step.is_shifted =
        *is_other ? !is_same_call(comparison, step, steps[step.parent], result.conventions.is_port)
                  : result.conventions.is_port && is_given_other_things(comparison, step, steps[step.parent]);
  }
}

/// If batch and sequence are swapped, each expert gets its tokens in another order, which no view can undo.
void mark_reordered_experts(const Result& result, Comparison& comparison) {
  const Shape& swapped = result.conventions.swapped_extents;
  if (swapped.empty() || comparison.from_statistics) return;
  std::vector<Step>& steps = comparison.steps;
  StepIndex routed_end = 0;
  for (StepIndex index = 0; index < steps.size(); ++index) {
    const dump::Item* const output =
        result.target[node_id(steps[index])].first_tensor(dump::ItemGroup::kOutput);
    const bool has_all_tokens =
        output != nullptr && output->form->count == static_cast<double>(element_count(swapped)) *
                                                        static_cast<double>(output->form->width());
    if ((index < routed_end || steps[index].is_routed_gradient) && !has_all_tokens)
      steps[index].is_shifted = true;
    if (steps[index].choice == Choice::kRouting) routed_end = steps[index].choice_end;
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
    if (step.parent != kNoStep && !is_checked && result.target[node_id(step)].joined_into == kNoNode &&
        computes(result.target[node_id(step)]))
      steps[step.parent].has_checked_calls = false;
  }
}

}  // namespace

void add_step_evidence(const Result& result, Comparison& comparison) {
  mark_choices(result, comparison);
  mark_gradients(result, comparison);
  if (result.summary.has_golden && !result.target.source.is_merged) mark_shifted_calls(result, comparison);
  mark_reordered_experts(result, comparison);
  mark_checked_calls(result, comparison);
}

}  // namespace ascendtool::compare::modules
