#include "accuracy/compare/modules/status.h"

#include <algorithm>
#include <cmath>

#include "accuracy/compare/modules/ignored_items.h"
#include "accuracy/compare/modules/masks.h"
#include "accuracy/compare/modules/measures.h"
#include "base/non_finite.h"

namespace ascendtool::compare::modules {
namespace {

using dump::Item;
using dump::ItemGroup;
using dump::Statistic;

constexpr double kSuspiciousGrowth = 100;

/// These APIs return memory that was never written.
constexpr auto kUninitialised =
    std::to_array<std::string_view>({"Torch.empty", "Torch.empty_like", "Torch.empty_strided"});

/// Calls `visit(item, position)` for each tensor of a node that can show an overflow.
template <class Visit>
void for_each_checked_tensor(const Node& node, const Visit& visit) {
  const std::string api = node.parts.is_api ? mapping::without_rank_mark(node.parts.stem) : "";
  if (std::ranges::count(kUninitialised, api) > 0) return;
  for (std::size_t i = 0; i < node.items.size(); ++i) {
    if (node.items[i].form->is_tensor() && !is_receiving_buffer(node, node.items[i])) visit(node.items[i], i);
  }
}

bool has_suspicious_growth(const Node& node) {
  std::optional<double> inputs;
  std::optional<double> outputs;
  for_each_checked_tensor(node, [&](const Item& item, std::size_t) {
    const std::optional<double> norm = item[Statistic::kNorm];
    if (item.form->nested || !norm || std::isnan(*norm) || (item.form->is_result() && has_mask_value(item)))
      return;
    if (item.form->group == ItemGroup::kInput) inputs = std::max(inputs, norm);
    if (item.form->group == ItemGroup::kOutput) outputs = std::max(outputs, norm);
  });
  return inputs && outputs && *outputs > kSuspiciousGrowth * (*inputs == 0 ? 1 : *inputs);
}

OverflowLevel level_of(diagnosis::NanRole role, const Node& node) {
  switch (role) {
    case diagnosis::NanRole::kCreates: return OverflowLevel::kCritical;
    case diagnosis::NanRole::kPassesOn: return OverflowLevel::kHigh;
    case diagnosis::NanRole::kAbsorbs: return OverflowLevel::kMedium;
    case diagnosis::NanRole::kNone: break;
  }
  return has_suspicious_growth(node) ? OverflowLevel::kHigh : OverflowLevel::kNone;
}

bool overflows(const Item& item, bool may_be_mask) {
  if (!item.form->is_float) return false;
  const double limit =
      item.form->element_type == ElementType::kFloat16 ? saturation_of(*item.form) : kInfinity;
  const double max = item[Statistic::kMax].value_or(0);
  const double min = item[Statistic::kMin].value_or(0);
  return std::isnan(max) || max >= limit || (!(min > -limit) && !may_be_mask);
}

}  // namespace

std::vector<std::size_t> overflowing_items(const Result& result, NodeId id) {
  std::vector<std::size_t> positions;
  const std::vector<ItemPair>& pairs = result[id].pairs;
  const bool may_hold_anything =
      always_passes(result.target[id]) || is_api_among(result.target[id], kCopyingApis);
  for_each_checked_tensor(result.target[id], [&](const Item& item, std::size_t position) {
    // An unmatched node of the graph has no pairs.
    if (pairs.empty() ? may_hold_anything : pairs[position].is_ignored) return;
    // The golden tells best whether this is a mask. If it lacks this tensor, a later one decides.
    const Item* const golden = pairs.empty() ? nullptr : pairs[position].golden;
    if (overflows(item, result.summary.has_golden ? golden == nullptr || has_mask_value(*golden)
                                                  : result.masked.contains(&item)))
      positions.push_back(position);
  });
  return positions;
}

void mark_abnormal(const ModuleTree& tree, diagnosis::Execution& execution) {
  const std::unordered_set<const Item*> masked = find_masked_tensors(tree);
  for (const diagnosis::Step& step : execution.steps) {
    for_each_checked_tensor(tree[static_cast<NodeId>(step.id)], [&](const Item& item, std::size_t position) {
      // A mean is infinite where only its sum has overflowed. A NaN in it counts, as some kernels for
      // extremes skip NaN.
      execution.pairs[step.first_pair + position].is_abnormal =
          (item.has_non_finite_extreme() || std::isnan(item[Statistic::kMean].value_or(0))) &&
          !masked.contains(&item);
    });
  }
}

NodeValues<OverflowLevel> overflow_levels(const ModuleTree& tree, const diagnosis::Execution& execution,
                                          const diagnosis::NanTrace& trace) {
  NodeValues<OverflowLevel> levels(tree);
  for (std::size_t step = 0; step < execution.steps.size(); ++step) {
    const auto id = static_cast<NodeId>(execution.steps[step].id);
    levels[id] = level_of(trace.roles[step], tree[id]);
  }
  return levels;
}

}  // namespace ascendtool::compare::modules
