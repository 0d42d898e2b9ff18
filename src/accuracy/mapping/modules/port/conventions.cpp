#include "accuracy/mapping/modules/port/conventions.h"

#include <algorithm>
#include <map>

#include "accuracy/mapping/modules/port/residuals.h"
#include "base/non_finite.h"

namespace ascendtool::mapping {
namespace {

using dump::Item;
using dump::ItemGroup;

/// Rows that only the golden has may be tokens that the target has lost. Padding is a small share, or all
/// zeros.
bool may_end_in_padding(const Item& larger, const Item& smaller) {
  constexpr double kMostPadding = 1.15;
  constexpr double kRounding = 1.01;
  return larger.form->count <= kMostPadding * smaller.form->count ||
         larger[dump::Statistic::kNorm].value_or(kInfinity) <=
             kRounding * smaller[dump::Statistic::kNorm].value_or(0);
}

/// Reads the conventions from one pair of modules after another, in the order in which they ended.
class ConventionFinder {
 public:
  void add(const Node& target, const Node& golden) {
    const Item* const output = target.first_tensor(ItemGroup::kOutput);
    const Item* const golden_output = golden.first_tensor(ItemGroup::kOutput);
    if (output == nullptr || golden_output == nullptr) return;
    const Shape& own = output->form->extents;
    const Shape& other = golden_output->form->extents;
    has_residuals_ =
        has_residuals_ || (target.items.size() != golden.items.size() &&
                           (added_residual(target) == nullptr) != (added_residual(golden) == nullptr));
    other_layouts_ += own != other && output->form->count == golden_output->form->count ? 1 : -1;
    if (!own.empty() && !other.empty() && own.back() != other.back()) {
      last_widths_ = Padding{own.back(), other.back()};
    } else if (target.first_tensor(ItemGroup::kParameter) != nullptr) {
      last_widths_.reset();
    }
    const bool is_swapped =
        own.size() == 3 && own[0] > 1 && own[1] > 1 && other == Shape{own[1], own[0], own[2]};
    if (is_swapped && found_.swapped_extents.empty() && checked_element_count(own))
      found_.swapped_extents = {own[0], own[1]};
    add_weights(target, golden);
  }

  Conventions finish(bool is_mapped) && {
    found_.has_other_layouts = other_layouts_ > 0 || has_residuals_;
    found_.is_port = is_mapped || found_.has_other_layouts;
    if (!found_.is_port) found_.swapped_extents.clear();
    // An output layer that is narrower than the golden's, and than its own embedding, has lost tokens.
    if (last_widths_ && (last_widths_->target > last_widths_->golden || last_widths_->target == vocabulary_))
      add_padding(*last_widths_);
    for (const auto& [classes, votes] : transposed_votes_) {
      if (votes > 0) found_.transposed_classes.insert(classes);
    }
    return std::move(found_);
  }

 private:
  void add_weights(const Node& target, const Node& golden) {
    const Item* const weight = target.first_tensor(ItemGroup::kParameter);
    const Item* const golden_weight = golden.first_tensor(ItemGroup::kParameter);
    if (weight == nullptr || golden_weight == nullptr) return;
    const Shape& own = weight->form->extents;
    const Shape& other = golden_weight->form->extents;
    if (own.size() != 2 || other.size() != 2) return;
    if (looks_up_rows(target) && own[1] == other[1] &&
        (own[0] >= other[0] || may_end_in_padding(*golden_weight, *weight))) {
      add_padding({own[0], other[0]});
      vocabulary_ = vocabulary_.value_or(own[0]);
    }
    if (own[0] != own[1])
      transposed_votes_[{target.parts.class_name, golden.parts.class_name}] +=
          other == Shape{own[1], own[0]} ? 1 : -1;
  }

  void add_padding(Padding sizes) {
    if (is_padded_size(sizes.target, sizes.golden) && std::ranges::count(found_.paddings, sizes) == 0)
      found_.paddings.push_back(sizes);
  }

  Conventions found_;
  bool has_residuals_ = false;
  std::optional<std::int64_t> vocabulary_;  // the rows of the target's first embedding
  std::ptrdiff_t other_layouts_ = 0;        // less the outputs that have the golden's layout
  std::optional<Padding> last_widths_;      // set if no layer with weights came after outputs of these widths
  std::map<std::pair<std::string_view, std::string_view>, int> transposed_votes_;
};

}  // namespace

bool is_padded_size(std::int64_t first, std::int64_t second) {
  // A classifier with a few more classes is another model, and no padding.
  constexpr std::int64_t kLeastVocabulary = 32;
  constexpr std::int64_t kLeastMultiple = 8;
  const auto [plain, padded] = std::minmax(first, second);
  return plain >= kLeastVocabulary && padded > plain && padded / 2 <= plain && padded % kLeastMultiple == 0;
}

ShapeRules Conventions::rules_for(const Node& target, const Node& golden, const dump::ItemForm& form) const {
  return {paddings, swapped_extents, is_port,
          form.group == ItemGroup::kParameter || form.group == ItemGroup::kGradient,
          transposed_classes.contains({target.parts.class_name, golden.parts.class_name})};
}

ShapeRelation Conventions::relate(const Node& target, const Node& golden, const dump::ItemForm& own,
                                  const dump::ItemForm& other) const {
  if (own.shape == other.shape) return ShapeRelation::kSame;
  const std::optional<ShapeFit> fit = fit_shapes(own.extents, other.extents, rules_for(target, golden, own));
  return !fit              ? ShapeRelation::kDifferent
         : fit->is_cropped ? ShapeRelation::kPadded
                           : ShapeRelation::kOtherLayout;
}

Conventions find_conventions(const ModuleTree& target, const ModuleTree& golden, const Partners& partners,
                             bool is_mapped) {
  // A merged tree has the shapes of one shard.
  if (target.source.is_merged) return {};
  ConventionFinder finder;
  for (const NodeId id : target.completion_order) {
    const Node& node = target[id];
    if (node.is_forward_module() && partners[id] != kNoNode && node.joined_into == kNoNode)
      finder.add(node, golden[partners[id]]);
  }
  return std::move(finder).finish(is_mapped);
}

}  // namespace ascendtool::mapping
