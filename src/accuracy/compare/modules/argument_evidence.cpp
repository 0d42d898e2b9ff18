#include <algorithm>

#include "accuracy/compare/modules/evidence.h"
#include "accuracy/compare/modules/measures.h"

namespace ascendtool::compare::modules {
namespace {

using dump::Item;
using dump::ItemForm;

/// Types and devices differ on purpose, and so do the scales that only a quantised layer has.
bool is_argument(const Item* item) {
  if (item == nullptr || item->form->is_result()) return false;
  const ItemForm& form = *item->form;
  if (form.group == dump::ItemGroup::kParameter)
    return form.suffix.ends_with(".bias") || form.suffix.ends_with(".weight");
  return form.is_tensor() || (form.kind == dump::ItemKind::kScalar && !form.type.ends_with(".dtype") &&
                              !form.type.ends_with(".device"));
}

/// If the results have different layouts too, the layouts of the arguments explain nothing.
bool differs_as_argument(const Item* target, const Item* golden, bool has_one_layout) {
  if (!is_argument(target) || !is_argument(golden)) return is_argument(target) || is_argument(golden);
  if (target->form->is_tensor() || golden->form->is_tensor()) {
    return target->form->kind != golden->form->kind || target->form->count != golden->form->count ||
           (has_one_layout && target->form->shape != golden->form->shape);
  }
  return (*target)[dump::Statistic::kMax] ? !target->has_same_statistics(*golden)
                                          : target->text != golden->text;
}

}  // namespace

std::string describe_item(const Item* item) {
  if (item == nullptr) return "absent";
  if (item->form->kind == dump::ItemKind::kNull) return "None";
  return item->form->is_tensor() ? "a tensor of shape " + item->form->shape : item->text;
}

std::string describe_differing_argument(const Result& result, NodeId id) {
  const auto described = [](const Item* target, const Item* golden) {
    return fmt::format("{} is {} in the target and {} in the golden",
                       (target != nullptr ? target : golden)->form->suffix.substr(1), describe_item(target),
                       describe_item(golden));
  };
  const std::vector<ItemPair>& pairs = result[id].pairs;
  const bool has_one_layout = std::ranges::all_of(pairs, [](const ItemPair& pair) {
    return !pair.is_tensor_result() || pair.target->form->shape == pair.golden->form->shape;
  });
  // A module that was written anew takes other inputs.
  const auto must_have_partner = [&](const Item& item) {
    return !result.conventions.is_port || result.target[id].parts.is_api ||
           item.form->group != dump::ItemGroup::kInput;
  };
  for (const ItemPair& pair : pairs) {
    if (pair.is_ignored || pair.target->form->is_result()) continue;
    const bool is_aligned =
        pair.shapes == mapping::ShapeRelation::kPadded ||
        (pair.shapes == mapping::ShapeRelation::kOtherLayout && result.conventions.is_port);
    if (!is_aligned && (pair.golden != nullptr || must_have_partner(*pair.target)) &&
        differs_as_argument(pair.target, pair.golden, has_one_layout))
      return described(pair.target, pair.golden);
    const bool is_discrete =
        pair.is_of_tensors() && !pair.target->form->is_float && !pair.golden->form->is_float;
    if (is_discrete && has_values(pair, result.mode()) && error_of(pair, result.mode(), 0) > 0)
      return fmt::format("{} holds other values than the golden's", pair.target->form->suffix.substr(1));
  }
  if (result.partners[id] == kNoNode || result.target[id].joined_into != kNoNode) return "";
  for (const Item& item : result.golden[result.partners[id]].items) {
    if (is_argument(&item) && must_have_partner(item) &&
        std::ranges::count(pairs, &item, &ItemPair::golden) == 0)
      return described(nullptr, &item);
  }
  return "";
}

}  // namespace ascendtool::compare::modules
