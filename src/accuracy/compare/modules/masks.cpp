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

/// Masks and scores have an axis for the queries and one for the keys.
bool has_shape_of_scores(const Item& item) {
  const Shape& shape = item.form->extents;
  return shape.size() >= 4 || (shape.size() >= 2 && shape.back() == shape[shape.size() - 2]);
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
      const bool is_result = item.form->is_result();
      const bool is_masked = !overflows_.contains(identity_of(item)) &&
                             (is_result ? !is_given_overflow && (is_given_mask || returns_mask(node, item))
                                        : may_be_given_mask(item));
      if (is_masked) masked.insert(&item);
      (is_masked ? masks_ : overflows_).insert(identity_of(item));
      if (!is_result) (is_masked ? is_given_mask : is_given_overflow) = true;
    }
  }

  std::unordered_set<const Item*> masked;

 private:
  /// Code that was not dumped may have made it. A mask is 0 wherever it hides nothing.
  bool may_be_given_mask(const Item& input) const {
    return masks_.contains(identity_of(input)) || input[Statistic::kMax] == 0 || has_shape_of_scores(input);
  }

  /// Log probabilities have a maximum of 0 too, but not the shape.
  bool returns_mask(const Node& node, const Item& result) const {
    if (node.parts.is_api && tree_.source.has_construct) return false;
    return masks_.contains(identity_of(result)) ||
           (result[Statistic::kMax] == 0 && has_shape_of_scores(result));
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
