#include <algorithm>

#include "accuracy/compare/modules/evidence.h"
#include "accuracy/compare/modules/replay_plan.h"
#include "base/text/text.h"

namespace ascendtool::compare::modules {
namespace {

using dump::Item;

double number_at(const Node& node, std::string_view suffix, double otherwise) {
  const Item* const item = mapping::ItemFinder(node).find(suffix);
  return item == nullptr || item->form->is_tensor() ? otherwise
                                                    : (*item)[dump::Statistic::kMax].value_or(otherwise);
}

bool drops_values(const Node& node) {
  const std::string_view name = node.parts.class_name;
  if (node.parts.pass != dump::Pass::kForward) return false;
  if (node.parts.is_api && contains(name, "attention"))
    return number_at(node, ".input.dropout_p", 0) > 0 || number_at(node, ".input.keep_prob", 1) < 1;
  if (!(contains(name, "ropout") || contains(name, "DropPath"))) return false;
  // In evaluation, and with a probability of 0, it returns its input.
  const Item* const input = node.first_tensor(dump::ItemGroup::kInput);
  const Item* const output = node.first_tensor(dump::ItemGroup::kOutput);
  return input != nullptr && output != nullptr && (*input)[dump::Statistic::kMax] &&
         !input->has_non_finite_extreme() && !returns_its_input(node) &&
         std::ranges::count_if(node.items, [](const Item& item) { return item.form->is_float; }) == 2;
}

}  // namespace

NodeId find_active_dropout(const ModuleTree& tree) {
  const auto found =
      std::ranges::find_if(tree.completion_order, [&](NodeId id) { return drops_values(tree[id]); });
  return found == tree.completion_order.end() ? kNoNode : *found;
}

}  // namespace ascendtool::compare::modules
