#include "accuracy/compare/modules/masks.h"

#include <algorithm>
#include <set>
#include <utility>

#include "accuracy/compare/modules/measures.h"

namespace ascendtool::compare::modules {
namespace {

using dump::Item;
using dump::Statistic;

/// Within one dump, the size and the maximum identify a tensor well enough.
using Identity = std::pair<double, double>;

Identity identity_of(const Item& item) { return {item.form->count, item[Statistic::kMax].value_or(0)}; }

/// A NaN would spoil the maximum too, so a minimum that graph mode wrote as null is minus infinity.
bool is_only_low(const Item& item) {
  return item.form->is_float && item[Statistic::kMax] < saturation_of(*item.form) &&
         (has_mask_value(item) || item.is_non_finite(Statistic::kMin));
}

class MaskFinder {
 public:
  explicit MaskFinder(const ModuleTree& tree) : tree_(tree) {}

  void visit(const Node& node) {
    bool is_given_mask = false;
    bool is_given_overflow = false;
    for (const Item& item : node.items) {
      if (item.form->kind == dump::ItemKind::kScalar) is_given_mask = is_given_mask || has_mask_value(item);
      if (!is_only_low(item)) continue;
      const bool is_known_overflow = overflows_.contains(identity_of(item));
      const bool is_masked =
          !is_known_overflow &&
          (!item.form->is_result() || (!is_given_overflow && (is_given_mask || makes_mask(node, item))));
      if (is_masked) masked.insert(&item);
      if (item.form->is_result()) {
        (is_masked ? masks_ : overflows_).insert(identity_of(item));
      } else {
        (is_masked ? is_given_mask : is_given_overflow) = true;
      }
    }
  }

  std::unordered_set<const Item*> masked;

 private:
  /// A module may build a mask in code that was not dumped. Such a mask is 0 wherever it hides nothing.
  bool makes_mask(const Node& node, const Item& result) const {
    if (node.parts.is_api) return !tree_.source.has_construct && result[Statistic::kMax] == 0;
    return result[Statistic::kMax] == 0 || masks_.contains(identity_of(result));
  }

  const ModuleTree& tree_;
  std::set<Identity> masks_;
  std::set<Identity> overflows_;
};

}  // namespace

bool has_mask_value(const Item& item) {
  constexpr double kMaxMaskValue = -1e9;
  constexpr double kShareOfLeast = 0.99;  // A score may have been added to the mask.
  const double least =
      item.form->is_tensor() ? saturation_of(*item.form) : traits(ElementType::kFloat16).saturation;
  return item[Statistic::kMin].value_or(0) <= std::max(kMaxMaskValue, -kShareOfLeast * least);
}

std::unordered_set<const Item*> find_masked_tensors(const ModuleTree& tree) {
  MaskFinder finder(tree);
  for (const NodeId id : tree.completion_order) finder.visit(tree[id]);
  return std::move(finder.masked);
}

}  // namespace ascendtool::compare::modules
