#include "accuracy/mapping/modules/port/residuals.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace ascendtool::mapping {
namespace {

using dump::Item;
using dump::ItemGroup;
using dump::Statistic;
using Items = std::vector<const Item*>;

/// Returns the first float tensor of a group, and the others that have its shape.
Items main_tensors(const Node& node, ItemGroup group) {
  Items found;
  for (const Item& item : node.items) {
    const dump::ItemForm& form = *item.form;
    if (form.group == group && form.is_float && form.derivation == dump::Derivation::kNone &&
        (found.empty() || form.shape == found.front()->form->shape))
      found.push_back(&item);
  }
  return found;
}

double statistic_of(const Item* item, Statistic statistic) { return (*item)[statistic].value_or(NAN); }

/// The means of two tensors add up, and the norm of their sum lies within the triangle inequality.
bool may_be_sum(const Item& sum, const Items& terms) {
  constexpr double kRounding = 0x1p-7;
  if (!sum.form->is_float || sum.form->count != terms[0]->form->count ||
      std::ranges::any_of(terms, [&](const Item* term) { return term->has_same_statistics(sum); }))
    return false;
  const double first = statistic_of(terms[0], Statistic::kNorm);
  const double second = statistic_of(terms[1], Statistic::kNorm);
  const double slack = kRounding * (first + second);
  const double norm = statistic_of(&sum, Statistic::kNorm);
  const double first_mean = statistic_of(terms[0], Statistic::kMean);
  const double second_mean = statistic_of(terms[1], Statistic::kMean);
  return norm <= first + second + slack && norm >= std::fabs(first - second) - slack &&
         std::fabs(statistic_of(&sum, Statistic::kMean) - first_mean - second_mean) <=
             kRounding * (std::fabs(first_mean) + std::fabs(second_mean)) + slack / sum.form->count;
}

/// Returns how far the statistics of two tensors are apart, relative to their size.
double distance_between(const Item& own, const Item& other) {
  const auto difference = [&](Statistic statistic) {
    return std::fabs(statistic_of(&own, statistic) - statistic_of(&other, statistic));
  };
  const double range = statistic_of(&other, Statistic::kMax) - statistic_of(&other, Statistic::kMin);
  return std::max(difference(Statistic::kNorm) / statistic_of(&other, Statistic::kNorm),
                  (difference(Statistic::kMax) + difference(Statistic::kMin)) / range);
}

/// Adds the sums of one side.
class SumFinder {
 public:
  explicit SumFinder(ModuleTree& tree) : tree_(tree) {}

  void add_sums(NodeId id, const Node& partner) {
    for (const ItemGroup group : {ItemGroup::kInput, ItemGroup::kOutput}) {
      const Items terms = main_tensors(tree_[id], group);
      if (terms.size() != 2) continue;
      const Items others = main_tensors(partner, group);
      if (others.size() == 1 && others[0]->form->count == terms[0]->form->count)
        add_sum(id, terms, *others[0]);
    }
  }

 private:
  /// Statistics do not add up, but the sum itself is mostly in the dump, a few calls later.
  const Item* find_dumped_sum(NodeId id, const Items& terms) {
    constexpr std::size_t kCallsSearched = 12;
    if (!starts_) find_positions();
    const bool is_output = terms[0]->form->is_result();
    const std::span later =
        std::span(tree_.completion_order).subspan(is_output ? ends_[id] + 1 : (*starts_)[id]);
    for (const NodeId call : later.first(std::min(later.size(), kCallsSearched))) {
      // The first result of a norm may have the mean of the sum by chance, and its second is the sum.
      for (auto item = tree_[call].items.rbegin(); item != tree_[call].items.rend(); ++item) {
        if (item->form->derivation == dump::Derivation::kNone && may_be_sum(*item, terms)) return &*item;
      }
    }
    return nullptr;
  }

  void find_positions() {
    ends_ = NodeValues<std::size_t>(tree_);
    NodeValues<std::size_t>& starts = starts_.emplace(tree_, SIZE_MAX);
    for (std::size_t position = 0; position < tree_.completion_order.size(); ++position) {
      const NodeId id = tree_.completion_order[position];
      ends_[id] = position;
      starts[id] = std::min(starts[id], position);
      if (tree_[id].parent != kNoNode)
        starts[tree_[id].parent] = std::min(starts[tree_[id].parent], starts[id]);
    }
  }

  void add_sum(NodeId id, const Items& terms, const Item& partner) {
    constexpr double kAgreeing = 0.02;
    Node& node = tree_[id];
    const ItemGroup group = terms[0]->form->group;
    // A norm that returns the new residual as well has its own result first.
    if (group == ItemGroup::kOutput && !tree_.has_modules_inside(node)) return;
    const Item* const dumped = find_dumped_sum(id, terms);
    // Two inputs of one shape are often just two inputs, as in cross attention.
    if (dumped == nullptr && group == ItemGroup::kInput) return;
    const double alone = distance_between(*terms[0], partner);
    if (alone < (dumped == nullptr ? kAgreeing : distance_between(*dumped, partner) / 4)) return;

    const std::string suffix =
        terms[0]->form->suffix + "+" + std::string(dump::last_field(terms[1]->form->suffix));
    Item sum = tree_.derive_item(terms, dump::Derivation::kSum, suffix, terms[0]->form->extents);
    for (const Statistic statistic : dump::kAllStatistics) {
      if (dumped != nullptr) sum.set(statistic, statistic_of(dumped, statistic));
    }
    for (const Item* term : terms)
      node.items[static_cast<std::size_t>(term - node.items.data())].is_term = true;
    const auto end_of_group =
        std::ranges::find_if(node.items, [&](const Item& item) { return item.form->group > group; });
    node.items.insert(end_of_group, std::move(sum));
  }

  ModuleTree& tree_;
  // These are positions in the order of completion: of a node's first call, and of the node.
  std::optional<NodeValues<std::size_t>> starts_;
  NodeValues<std::size_t> ends_;
};

bool has_terms(const Node& node) { return std::ranges::any_of(node.items, &Item::is_term); }

}  // namespace

void add_residual_sums(ModuleTree& target, ModuleTree& golden, const Partners& partners) {
  SumFinder target_sums(target);
  SumFinder golden_sums(golden);
  for (const NodeId id : target.completion_order) {
    const NodeId partner = partners[id];
    if (!target[id].is_forward_module() || partner == kNoNode || !golden[partner].has_entry ||
        has_terms(golden[partner]))
      continue;
    target_sums.add_sums(id, golden[partner]);
    golden_sums.add_sums(partner, target[id]);
  }
}

const Item* added_residual(const Node& module) {
  const Items inputs = main_tensors(module, ItemGroup::kInput);
  const Items outputs = main_tensors(module, ItemGroup::kOutput);
  return inputs.size() == 2 && outputs.size() == 2 && may_be_sum(*outputs[1], inputs) ? inputs[1] : nullptr;
}

}  // namespace ascendtool::mapping
