#include "accuracy/compare/modules/omissions.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "accuracy/compare/modules/measures.h"
#include "accuracy/compare/modules/missing_calls.h"

namespace ascendtool::compare::modules {
namespace {

using diagnosis::Omission;
using diagnosis::OmissionCause;
using dump::Item;
using dump::Statistic;
using mapping::NodeKind;

constexpr OmissionCause kNoOutputInGolden{GapKind::kMissing, "the golden holds no output of {}"};
constexpr OmissionCause kFewerInTarget{GapKind::kMissing, "the target lacks some results of {}"};
constexpr OmissionCause kFewerInGolden{GapKind::kMissing, "the golden lacks some results of {}"};
constexpr OmissionCause kNeverReturned{GapKind::kMissing, "the dump holds no output of {}"};
constexpr OmissionCause kNoValuesAtAll{GapKind::kUnjudged, "{} holds no values"};
constexpr OmissionCause kWithoutValues{GapKind::kUncompared, "the dump has no values for {}"};

bool has_result_item(const Node& node) {
  return std::ranges::any_of(node.items, [](const Item& item) { return item.form->is_result(); });
}

/// A call that raised an exception has inputs and no output, as has every call if only inputs were dumped.
/// This can show that both sides died, but only if that happened inside a call that was dumped.
void add_unfinished_calls(const ModuleTree& tree, std::vector<Omission>& omissions) {
  for (const NodeId id : tree.completion_order) {
    const Node& node = tree[id];
    const bool must_return = id == tree.completion_order.back() ||
                             (node.kind == NodeKind::kModule && node.parts.pass == dump::Pass::kForward);
    if (must_return && !node.items.empty() && !has_result_item(node))
      omissions.push_back({kNeverReturned, node.name});
  }
}

/// One NaN makes all statistics NaN, so they say nothing about the other elements.
bool has_only_nan(const ItemPair& pair, dump::DumpMode mode) {
  if (pair.tensors && pair.tensors->closeness) return pair.tensors->closeness->is_all_nan;
  const auto is_nan = [](const Item* item) { return std::isnan((*item)[Statistic::kMax].value_or(0)); };
  return mode == dump::DumpMode::kStatistics && is_nan(pair.target) && is_nan(pair.golden);
}

std::optional<OmissionCause> why_uncompared(const ItemPair& pair, dump::DumpMode mode, bool is_last) {
  if (pair.is_ignored || !pair.is_tensor_result() || pair.has(Reason::kUnreadable)) return std::nullopt;
  // The layer that adds two terms up shows whether they were right.
  const bool is_sum = pair.target->form->derivation == dump::Derivation::kSum ||
                      pair.golden->form->derivation == dump::Derivation::kSum;
  if (lacks_values(pair, mode)) return is_sum && !is_last ? std::nullopt : std::optional(kWithoutValues);
  if (pair.tensors && pair.tensors->shapes_differ) return diagnosis::kShapesDiffer;
  return has_only_nan(pair, mode) ? std::optional(diagnosis::kOnlyNan) : std::nullopt;
}

NodeId last_forward_module(const ModuleTree& tree) {
  for (const NodeId id : std::views::reverse(tree.completion_order)) {
    if (tree[id].kind == NodeKind::kModule && tree[id].parts.pass == dump::Pass::kForward) return id;
  }
  return kNoNode;
}

/// A call may return a further tensor on one side only, as attention does with its weights. `needs_all` is
/// for results that no later call would show.
void add_absent_results(const Node& target, const Node& golden, bool needs_all,
                        std::vector<Omission>& omissions) {
  const auto own = std::ranges::count_if(target.items, is_result_tensor);
  const auto other = std::ranges::count_if(golden.items, is_result_tensor);
  if (own == other || (!needs_all && own > 0 && other > 0) || !computes(own < other ? golden : target))
    return;
  if (own < other) {
    omissions.push_back({own == 0 ? diagnosis::kNoOutputInTarget : kFewerInTarget, target.name});
  } else {
    omissions.push_back({other == 0 ? kNoOutputInGolden : kFewerInGolden, golden.name});
  }
}

void add_uncompared_results(const Result& result, const diagnosis::Execution& execution,
                            std::vector<Omission>& omissions) {
  const NodeId last = last_forward_module(result.target);
  for (diagnosis::StepIndex step = 0; step < execution.steps.size(); ++step) {
    const auto id = static_cast<NodeId>(execution.steps[step].id);
    const Node& node = result.target[id];
    // The module around it is compared in its place.
    if (execution.steps[step].is_shifted) continue;
    for (const ItemPair& pair : result[id].pairs) {
      if (const std::optional<OmissionCause> cause = why_uncompared(pair, result.mode(), id == last))
        omissions.push_back({*cause, node.name + pair.target->form->suffix, step});
    }
    // No gradient is dumped for an input that was passed by keyword, as one side of a port may do.
    if (result.partners[id] == kNoNode ||
        (result.conventions.is_port && node.parts.pass == dump::Pass::kBackward))
      continue;
    const bool is_end = id == last || node.parts.pass == dump::Pass::kGradients;
    add_absent_results(node, result.golden[result.partners[id]], result.are_alike && is_end, omissions);
  }
}

/// Without a golden, only the search for NaN and Inf reads the values.
void add_results_without_extremes(const Result& result, const diagnosis::Execution& execution,
                                  std::vector<Omission>& omissions) {
  if (result.target.completion_order.empty() || result.mode() == dump::DumpMode::kStructure)
    omissions.push_back({kNoValuesAtAll, result.summary.target_path});
  for (diagnosis::StepIndex step = 0; step < execution.steps.size(); ++step) {
    const Node& node = result.target[static_cast<NodeId>(execution.steps[step].id)];
    for (const Item& item : node.items) {
      if (is_result_tensor(item) && item.form->is_float && item.form->count > 0 && !item[Statistic::kMax] &&
          !item.is_checked_for_nan)
        omissions.push_back({kWithoutValues, node.name + item.form->suffix, step});
    }
  }
}

}  // namespace

std::vector<Omission> find_omissions(const Result& result, const diagnosis::Execution& execution) {
  std::vector<Omission> omissions;
  diagnosis::add_unreadable(result.unreadable, omissions);
  if (result.summary.has_golden) {
    add_missing_calls(result, omissions);
    add_uncompared_results(result, execution, omissions);
  } else {
    add_results_without_extremes(result, execution, omissions);
  }
  if (omissions.empty()) add_unfinished_calls(result.target, omissions);
  return omissions;
}

}  // namespace ascendtool::compare::modules
