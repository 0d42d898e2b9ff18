#include "accuracy/mapping/modules/port/joined_layers.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "base/text/text.h"

namespace ascendtool::mapping {
namespace {

using dump::Item;
using dump::ItemGroup;
using dump::Statistic;
using Items = std::vector<const Item*>;
using Members = std::vector<NodeId>;

void set_joined_statistics(const Items& parts, Item& joined) {
  const auto combine = [&](Statistic statistic, const auto& add) {
    std::optional<double> total;
    for (const Item* part : parts) {
      const std::optional<double> value = (*part)[statistic];
      if (!value) return;
      total = std::isnan(*value) || std::isnan(total.value_or(0)) ? NAN : add(total, *value, *part);
    }
    joined.set(statistic, total.value_or(0));
  };
  using Total = std::optional<double>;
  combine(Statistic::kMax,
          [](Total total, double value, const Item&) { return std::max(total.value_or(value), value); });
  combine(Statistic::kMin,
          [](Total total, double value, const Item&) { return std::min(total.value_or(value), value); });
  combine(Statistic::kNorm,
          [](Total total, double value, const Item&) { return std::hypot(total.value_or(0), value); });
  combine(Statistic::kMean, [&](Total total, double value, const Item& part) {
    return total.value_or(0) + value * part.form->count / joined.form->count;
  });
}

/// Returns the shape of the parts side by side, or nothing if they differ in their type or in another axis.
std::optional<Shape> joined_shape(const Items& parts, std::size_t axis) {
  Shape shape = parts.front()->form->extents;
  if (axis >= shape.size()) return std::nullopt;
  shape[axis] = 0;
  for (const Item* part : parts) {
    Shape own = part->form->extents;
    if (own.size() != shape.size() || part->form->dtype != parts.front()->form->dtype ||
        checked_element_count(own).value_or(0) == 0)
      return std::nullopt;
    own[axis] = shape[axis] += own[axis];
    if (own != shape) return std::nullopt;
  }
  return shape;
}

/// Adds the joined nodes of one tree.
class LayerJoiner {
 public:
  LayerJoiner(ModuleTree& tree, const Scopes& scopes) : tree_(tree) {
    for (const NodeId id : tree.dump_order) {
      if (tree[id].kind == NodeKind::kModule) calls_[{scopes.of(id), tree[id].parts.pass}].push_back(id);
    }
  }

  /// The last field of the scope lists the layers.
  void join(const std::string& scope) {
    if (!done_.insert(scope).second) return;
    for (const dump::Pass pass : {dump::Pass::kForward, dump::Pass::kBackward, dump::Pass::kGradients}) {
      std::vector<const Members*> calls;
      for (const std::string_view name : split(dump::last_field(scope), kJoiningSign))
        calls.push_back(&calls_[{dump::join_fields(dump::without_last_fields(scope, 1), name), pass}]);
      for (std::size_t k = 0; k < std::ranges::min(calls, {}, &Members::size)->size(); ++k) {
        Members members;
        members.reserve(calls.size());
        for (const Members* of_layer : calls) members.push_back((*of_layer)[k]);
        add_node(members, dump::last_field(scope));
      }
    }
  }

  /// Puts each new node before the first of its members, so that it is judged before a layer that runs
  /// between them. Returns whether there are any.
  bool finish() {
    if (parents_.empty()) return false;
    for (std::vector<NodeId>* order : {&tree_.dump_order, &tree_.completion_order}) insert_joined(*order);
    for (const NodeId parent : parents_) {
      insert_joined(tree_.children_of(parent));
      std::erase_if(tree_.children_of(parent), [&](NodeId id) { return tree_[id].parent != parent; });
    }
    tree_.freeze();
    return true;
  }

 private:
  void insert_joined(std::vector<NodeId>& order) const {
    std::vector<NodeId> with_joined;
    std::set<NodeId> inserted;
    for (const NodeId id : order) {
      const NodeId joined = tree_[id].joined_into;
      if (joined != kNoNode && inserted.insert(joined).second) with_joined.push_back(joined);
      with_joined.push_back(id);
    }
    order = std::move(with_joined);
  }

  void add_node(const Members& members, std::string_view field) {
    const Node& first = tree_[members.front()];
    const bool is_gradients = first.parts.pass == dump::Pass::kGradients;
    const auto can_join = [&](NodeId id) {
      return tree_[id].joined_into == kNoNode && (is_gradients || tree_[id].parent == first.parent);
    };
    const std::string_view own_field = dump::last_field(first.parts.path);
    std::string name = first.name;
    name.replace(static_cast<std::size_t>(own_field.data() - first.name.data()), own_field.size(), field);
    if (!std::ranges::all_of(members, can_join) || tree_.find(name) != kNoNode) return;

    const NodeId id = tree_.find_or_add(name);
    Node& node = tree_[id];
    node.members = members;
    node.has_entry = true;
    node.micro_step = first.micro_step;
    node.stack = first.stack;
    // Each member's gradients lie inside its own backward call, and only the first of those gets the node.
    node.parent = node.written_parent = first.parent;
    for (const Item& item : first.items) add_item(item, node);
    for (const NodeId member : members) tree_[member].joined_into = id;
    parents_.insert(node.parent);
  }

  /// The members get the same input, so the gradient of that input is the sum of theirs.
  void add_item(const Item& of_first, Node& node) {
    const dump::ItemForm& form = *of_first.form;
    const bool is_backward = node.parts.pass == dump::Pass::kBackward;
    if (!form.is_tensor() || (form.group == ItemGroup::kInput && !is_backward))
      return node.items.push_back(of_first);
    Items parts;
    for (const NodeId member : node.members) {
      parts.push_back(ItemFinder(tree_[member]).find(form.suffix));
      if (parts.back() == nullptr || !parts.back()->form->is_tensor()) return;
    }
    if (is_backward && form.group == ItemGroup::kOutput)
      return node.items.push_back(
          tree_.derive_item(parts, dump::Derivation::kSum, form.suffix, form.extents));
    const std::size_t axis = joining_axis(parts, node.members);
    if (const std::optional<Shape> shape = joined_shape(parts, axis)) {
      node.items.push_back(tree_.derive_item(parts, dump::Derivation::kJoined, form.suffix, *shape, axis));
      set_joined_statistics(parts, node.items.back());
    }
  }

  /// The features are the last axis of an activation. They are the first axis of most weights.
  std::size_t joining_axis(const Items& parts, const Members& members) const {
    const dump::ItemForm& form = *parts.front()->form;
    const std::size_t last = std::max<std::size_t>(form.extents.size(), 1) - 1;
    if (form.group == ItemGroup::kInput || form.group == ItemGroup::kOutput || !joined_shape(parts, 0))
      return last;
    const Item* const output = tree_[members.front()].first_tensor(ItemGroup::kOutput);
    return output != nullptr && output->form->width() != form.extents.front() ? last : 0;
  }

  ModuleTree& tree_;
  std::map<std::pair<std::string, dump::Pass>, Members> calls_;  // by scope
  std::set<std::string> done_;
  std::set<NodeId> parents_;
};

bool is_joined(std::string_view path) {
  return dump::last_field(path).find(kJoiningSign) != std::string_view::npos;
}

}  // namespace

bool add_joined_layers(const LayerMapping& mapping, ModuleTree& target, const Scopes& target_scopes,
                       ModuleTree& golden, const Scopes& golden_scopes) {
  if (std::ranges::none_of(mapping.rules(),
                           [](const Rule& rule) { return is_joined(rule.key) || is_joined(rule.value); }))
    return false;
  std::map<std::string_view, std::set<std::string_view>> keys_by_first;
  for (const Rule& rule : mapping.rules()) {
    const std::string_view field = dump::last_field(rule.key);
    if (is_joined(field)) keys_by_first[field.substr(0, field.find(kJoiningSign))].insert(field);
  }
  LayerJoiner target_joiner(target, target_scopes);
  LayerJoiner golden_joiner(golden, golden_scopes);
  for (const std::string& scope : target_scopes.all()) {
    if (!target_scopes.classes().contains(scope)) continue;
    if (const std::string other = mapping.translate(scope, target_scopes); is_joined(other))
      golden_joiner.join(other);
    for (const std::string_view field : keys_by_first[dump::last_field(scope)]) {
      const std::string joined = dump::join_fields(dump::without_last_fields(scope, 1), field);
      if (golden_scopes.classes().contains(mapping.translate(joined, target_scopes)))
        target_joiner.join(joined);
    }
  }
  const bool has_joined_targets = target_joiner.finish();
  return golden_joiner.finish() || has_joined_targets;
}

}  // namespace ascendtool::mapping
