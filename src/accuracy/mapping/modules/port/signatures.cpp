#include "accuracy/mapping/modules/port/signatures.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <vector>

#include "base/text/text.h"

namespace ascendtool::mapping {
namespace {

using dump::Item;
using dump::ItemGroup;

/// An optimiser or a cache has long lists, which keep their order. Searching them would take quadratic time.
constexpr std::size_t kMaxItems = 64;

bool are_of_one_kind(const Item& own, const Item& other) {
  return own.form->is_tensor() && other.form->is_tensor() && own.form->is_float == other.form->is_float;
}

/// ".input.mask" is a keyword, and ".input.1" is not.
bool is_keyword(std::string_view suffix) {
  const std::vector<std::string_view> fields = split(suffix, '.');
  return fields.size() > 2 && !is_digits(fields[2]);
}

/// Pairs the items of one group of two nodes. Each round takes what the earlier ones have left.
class RolePairer {
 public:
  RolePairer(const Node& target, const Node& golden, const Conventions& conventions, ItemGroup group,
             std::span<ItemMatch> pairs)
      : target_(target), golden_(golden), conventions_(conventions) {
    for (ItemMatch& pair : pairs) {
      if (pair.target->form->group == group) pairs_.push_back(&pair);
    }
    for (const Item& item : golden.items) {
      if (item.form->group == group) goldens_.push_back(&item);
    }
  }

  bool is_needed() const {
    const auto suffix_of = [](const Item* item) -> const std::string& { return item->form->suffix; };
    const auto own_suffix_of = [](const ItemMatch* pair) -> const std::string& {
      return pair->target->form->suffix;
    };
    return !std::ranges::equal(pairs_, goldens_, {}, own_suffix_of, suffix_of) ||
           std::ranges::any_of(pairs_, [&](const ItemMatch* pair) {
             return pair->golden == nullptr ||
                    ((pair->target->form->is_tensor() || pair->golden->form->is_tensor()) &&
                     !fits(*pair->target, *pair->golden));
           });
  }

  void pair_all() {
    for (ItemMatch* pair : pairs_) pair->golden = nullptr;
    std::erase_if(pairs_, [](const ItemMatch* pair) { return pair->target->is_term; });
    std::erase_if(goldens_, [](const Item* item) { return item->is_term; });
    // A sum stands where its first term stood, which was the first float.
    const auto is_sum = [](const Item* item) { return item->form->derivation == dump::Derivation::kSum; };
    std::ranges::stable_partition(pairs_, is_sum, &ItemMatch::target);
    std::ranges::stable_partition(goldens_, is_sum);
    const Item* const first = first_tensor(pairs_, &ItemMatch::target);
    const Item* const first_golden = first_tensor(goldens_, std::identity());

    pair_where([](const Item& own, const Item& other) {
      return own.form->suffix == other.form->suffix && is_keyword(own.form->suffix);
    });
    // Positions, masks and labels have the shape of the token ids, so only equal values show which is which.
    pair_where([&](const Item& own, const Item& other) {
      return fits(own, other) && (own.form->is_float || own.has_same_statistics(other));
    });
    // The main tensors pair even if they differ, since that is what the user must be told.
    pair_where([&](const Item& own, const Item& other) {
      return &own == first && &other == first_golden && are_of_one_kind(own, other);
    });
    pair_where([](const Item& own, const Item& other) {
      return own.form->suffix == other.form->suffix && !own.form->is_tensor() &&
             own.form->kind == other.form->kind;
    });
    // A result that one side lacks is worth its warning.
    pair_where([&](const Item& own, const Item& other) {
      return own.form->suffix == other.form->suffix && (first == nullptr || first_golden == nullptr);
    });
    for (ItemMatch* pair : pairs_) pair->is_extra = pair->golden == nullptr && conventions_.has_other_layouts;
  }

 private:
  template <class Elements, class ItemOf>
  static const Item* first_tensor(const Elements& elements, ItemOf item_of) {
    const auto found =
        std::ranges::find_if(elements, [](const Item* item) { return item->form->is_tensor(); }, item_of);
    return found == elements.end() ? nullptr : std::invoke(item_of, *found);
  }

  bool fits(const Item& own, const Item& other) const {
    return are_of_one_kind(own, other) &&
           conventions_.relate(target_, golden_, *own.form, *other.form) != ShapeRelation::kDifferent;
  }

  template <class Predicate>
  void pair_where(const Predicate& belong_together) {
    for (ItemMatch* pair : pairs_) {
      if (pair->golden != nullptr) continue;
      const auto found = std::ranges::find_if(
          goldens_, [&](const Item* other) { return belong_together(*pair->target, *other); });
      if (found == goldens_.end()) continue;
      pair->golden = *found;
      goldens_.erase(found);
    }
  }

  const Node& target_;
  const Node& golden_;
  const Conventions& conventions_;
  std::vector<ItemMatch*> pairs_;
  std::vector<const Item*> goldens_;  // those that are not paired yet
};

}  // namespace

void pair_by_role(const Node& target, const Node& golden, NodeId golden_id, const Conventions& conventions,
                  std::span<ItemMatch> pairs) {
  if (std::max(target.items.size(), golden.items.size()) > kMaxItems) return;
  for (const ItemGroup group : {ItemGroup::kInput, ItemGroup::kOutput}) {
    RolePairer pairer(target, golden, conventions, group, pairs);
    if (pairer.is_needed()) pairer.pair_all();
  }
  for (ItemMatch& pair : pairs) pair.golden_node = pair.golden == nullptr ? kNoNode : golden_id;
}

void pair_renamed_weights(const Node& golden, NodeId golden_id, std::span<ItemMatch> pairs) {
  if (std::max(pairs.size(), golden.items.size()) > kMaxItems) return;
  for (ItemMatch& pair : pairs) {
    const dump::ItemForm& form = *pair.target->form;
    const bool is_weight = form.group == ItemGroup::kParameter || form.group == ItemGroup::kGradient;
    if (pair.golden != nullptr || !is_weight || form.extents.size() < 2) continue;
    const auto found = std::ranges::find_if(golden.items, [&](const Item& other) {
      return other.form->group == form.group && other.form->shape == form.shape &&
             std::ranges::count(pairs, &other, &ItemMatch::golden) == 0;
    });
    if (found != golden.items.end()) pair = {pair.target, &*found, golden_id};
  }
}

void pair_operands(const Node& api, std::span<ItemMatch> pairs) {
  constexpr auto kCommuting =
      std::to_array<std::string_view>({"__add__", "__mul__", "add", "mul", "maximum", "minimum"});
  const auto is_operand = [](const ItemMatch& pair) {
    return pair.golden != nullptr && pair.target->form->group == ItemGroup::kInput &&
           are_of_one_kind(*pair.target, *pair.golden);
  };
  if (pairs.size() != 3 || !is_operand(pairs[0]) || !is_operand(pairs[1]) ||
      std::ranges::count(kCommuting, api.parts.class_name) == 0)
    return;
  const auto misfit = [](const Item* own, const Item* other) {
    const double norm = (*own)[dump::Statistic::kNorm].value_or(0);
    const double other_norm = (*other)[dump::Statistic::kNorm].value_or(0);
    return own->form->count != other->form->count ? 2
           : norm == other_norm                   ? 0
                                                  : std::fabs(norm - other_norm) / (norm + other_norm);
  };
  if (2 * (misfit(pairs[0].target, pairs[1].golden) + misfit(pairs[1].target, pairs[0].golden)) <
      misfit(pairs[0].target, pairs[0].golden) + misfit(pairs[1].target, pairs[1].golden))
    std::swap(pairs[0].golden, pairs[1].golden);
}

}  // namespace ascendtool::mapping
