#include "accuracy/mapping/modules/tree/tree.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

#include "accuracy/dump/file_names.h"
#include "accuracy/mapping/modules/tree/stack_frames.h"
#include "base/text/text.h"

namespace ascendtool::mapping {
namespace {

using dump::Pass;

bool is_call_of_module(const Node& node, Pass pass) {
  return node.kind == NodeKind::kModule && node.parts.pass == pass;
}

/// Returns whether the name is too long for a direct child of the model, so that the module belongs inside
/// another.
bool is_deep_name(std::string_view name) {
  const std::vector<std::string_view> fields = split(name, '.');
  if (fields.size() == 6) return !is_digits(fields[1]);
  if (fields.size() == 7) return !is_digits(fields[1]) || !is_digits(fields[3]);
  return fields.size() > 7;
}

/// Finds the outermost ancestor of a node while links are added. Walking up the parents would take quadratic
/// time.
class RootFinder {
 public:
  explicit RootFinder(const ModuleTree& tree) : above_(tree, kNoNode) {}

  void link(NodeId id, NodeId parent) { above_[id] = parent; }

  NodeId of(NodeId id) {
    NodeId top = id;
    while (above_[top] != kNoNode) top = above_[top];
    while (id != top) id = std::exchange(above_[id], top);
    return top;
  }

 private:
  NodeValues<NodeId> above_;
};

class TreeBuilder {
 public:
  TreeBuilder(dump::FrameworkDump& dump, std::vector<std::string>& warnings)
      : dump_(dump), warnings_(warnings), tree_(std::move(dump.names)) {}

  ModuleTree build() && {
    describe_source();
    add_linked_nodes();
    add_entries(false);
    tree_.find_twins();
    link_nodes();
    attach_stacks();
    move_recomputed_calls();
    collect_top_level_apis();
    attach_gradients();
    number_micro_steps();
    return std::move(tree_);
  }

 private:
  void describe_source() {
    tree_.source = {.path = dump_.path,
                    .tensor_folder = dump_.tensor_folder,
                    .mode = dump_.mode,
                    .framework = dump_.framework,
                    .level = dump_.level,
                    .has_construct = !dump_.construct_path.empty(),
                    .has_stacks = dump_.stacks.is_present,
                    .has_old_stacks = dump_.stacks.is_old_form,
                    .forms = {dump_.forms}};
  }

  void add_linked_nodes() {
    for (const dump::Link& link : dump_.links) tree_.find_or_add(link.name);
    key_count_ = tree_.size();
    for (const dump::Link& link : dump_.links) {
      Node& node = tree_[tree_.find(link.name)];
      node.written_parent = link.parent ? tree_.find_or_add(*link.parent) : kNoNode;
      node.micro_step = link.micro_step.value_or(0);
    }
    entry_nodes_.assign(dump_.entries.size(), kNoNode);
  }

  bool is_gradient(const dump::Entry& entry) const {
    const NodeId id = tree_.find(entry.name);
    return (id == kNoNode ? dump::parse_node_name(tree_.text_of(entry.name)) : tree_[id].parts).pass ==
           Pass::kGradients;
  }

  void add_entries(bool gradients) {
    for (std::size_t i = 0; i < dump_.entries.size(); ++i) {
      dump::Entry& entry = dump_.entries[i];
      if (entry_nodes_[i] != kNoNode || is_gradient(entry) != gradients) continue;
      const NodeId id = tree_.find_or_add(entry.name);
      Node& node = tree_[id];
      // As in Python, a repeated key keeps its first position and its last value.
      if (!std::exchange(node.has_entry, true)) entry_nodes_[i] = id;
      node.items = std::move(entry.items);
      node.transfers = std::move(entry.transfers);
    }
  }

  bool is_key(NodeId id) const { return id != kNoNode && id < key_count_; }

  /// Backward hooks fire out of order around in-place layers, so the nesting of the forward pass is more
  /// reliable.
  NodeId repaired_parent(NodeId id) const {
    const Node& node = tree_[id];
    const NodeId forward = node.parts.pass == Pass::kBackward ? tree_.twin_of(id) : kNoNode;
    if (!is_key(forward)) return node.written_parent;
    const NodeId forward_parent = tree_[forward].written_parent;
    if (node.written_parent != kNoNode && !is_misplaced(node, tree_[node.written_parent]))
      return node.written_parent;
    if (forward_parent == kNoNode) return kNoNode;
    const NodeId mirrored =
        tree_[forward_parent].parts.pass == Pass::kForward ? tree_.twin_of(forward_parent) : forward_parent;
    return is_key(mirrored) ? mirrored : node.written_parent;
  }

  static bool is_misplaced(const Node& node, const Node& parent) {
    return node.kind == NodeKind::kModule && dump::field_count(node.name) >= 5 &&
           dump::field_count(parent.name) >= 4 &&
           dump::without_last_fields(node.name, 4) != dump::without_last_fields(parent.name, 3);
  }

  bool is_within(NodeId id, NodeId ancestor) const {
    if (tree_[ancestor].children.empty()) return id == ancestor;
    while (id != kNoNode && id != ancestor) id = tree_[id].parent;
    return id == ancestor;
  }

  void link_nodes() {
    RootFinder roots(tree_);
    for (NodeId id = 0; id < tree_.size(); ++id) {
      NodeId parent = repaired_parent(id);
      if (parent != kNoNode && roots.of(parent) == id) {
        warnings_.push_back(fmt::format("{}: {} would be inside itself, so it goes to the top level",
                                        dump_.construct_path, tree_[id].name));
        parent = kNoNode;
      }
      tree_.link(id, parent);
      roots.link(id, parent);
    }
  }

  void attach_stacks() {
    std::vector<std::shared_ptr<const dump::Stack>> stacks;
    stacks.reserve(dump_.stacks.all.size());
    for (dump::Stack& stack : dump_.stacks.all)
      stacks.push_back(std::make_shared<dump::Stack>(std::move(stack)));
    for (const auto& [name, stack] : dump_.stacks.by_name) {
      if (const NodeId id = tree_.find(name); id != kNoNode) tree_[id].stack = stacks[stack];
    }
    for (NodeId id = 0; id < tree_.size() && !stacks.empty(); ++id) {
      const NodeId forward =
          tree_[id].parts.pass == Pass::kBackward && !tree_[id].stack ? tree_.twin_of(id) : kNoNode;
      if (forward != kNoNode) tree_[id].stack = tree_[forward].stack;
    }
  }

  bool is_recomputed(NodeId id) const {
    const Node& node = tree_[id];
    const NodeId twin = node.kind == NodeKind::kModule ? tree_.twin_of(id) : kNoNode;
    if (twin == kNoNode || tree_[twin].parent != kNoNode || !is_deep_name(node.name)) return false;
    const Node& forward = node.parts.pass == Pass::kForward ? node : tree_[twin];
    return tree_.source.framework != "pytorch" || (forward.stack && is_recomputation(*forward.stack));
  }

  /// Autograd calls a layer that is recomputed during the backward pass, so the layer has no parent in the
  /// dump.
  void move_recomputed_calls() {
    std::vector<NodeId> recomputed;
    std::ranges::copy_if(tree_.roots, std::back_inserter(recomputed),
                         [&](NodeId id) { return is_recomputed(id); });
    if (recomputed.empty()) return;
    std::unordered_map<std::string_view, std::vector<NodeId>> nested_calls;
    for (NodeId id = 0; id < tree_.size(); ++id) {
      if (is_call_of_module(tree_[id], Pass::kForward) && tree_[id].parent != kNoNode)
        nested_calls[tree_[id].parts.stem].push_back(id);
    }
    std::map<std::pair<std::string_view, Pass>, std::size_t> seen;
    for (const NodeId id : recomputed) {
      const dump::NodeName& name = tree_[id].parts;
      const std::size_t k = seen[{name.stem, name.pass}]++;
      const std::vector<NodeId>& calls = nested_calls[name.stem];
      const NodeId parent = k < calls.size() ? tree_.twin_of(tree_[calls[k]].parent) : kNoNode;
      if (parent != kNoNode && !is_within(parent, id)) tree_.link(id, parent);
    }
    std::erase_if(tree_.roots, [&](NodeId id) { return tree_[id].parent != kNoNode; });
  }

  void collect_top_level_apis() {
    const std::vector<NodeId> roots = std::exchange(tree_.roots, {});
    int number = 0;
    for (auto first = roots.begin(); first != roots.end();) {
      const auto end =
          std::find_if(first, roots.end(), [&](NodeId id) { return tree_[id].kind != NodeKind::kApi; });
      if (end - first < 2) {
        tree_.roots.push_back(*first++);
        continue;
      }
      const NodeId collection = add_collection(number);
      tree_[collection].micro_step = tree_[*first].micro_step;
      for (; first != end; ++first) tree_.link(*first, collection);
    }
  }

  NodeId add_collection(int& number) {
    std::string name;
    while (name.empty() || tree_.find(name) != kNoNode)
      name = fmt::format("{}.{}", kCollectionName, number++);
    const NodeId id = tree_.find_or_add(name);
    tree_[id].kind = NodeKind::kCollection;
    tree_.link(id, kNoNode);
    return id;
  }

  void attach_gradients() {
    const NodeId first_new = tree_.size();
    std::unordered_map<std::string_view, NodeId> last_backward;
    for (NodeId id = 0; id < first_new; ++id) {
      if (!is_call_of_module(tree_[id], Pass::kBackward)) continue;
      NodeId& last = last_backward.try_emplace(tree_[id].parts.stem, id).first->second;
      if (dump::parse_digits(tree_[id].parts.call) > dump::parse_digits(tree_[last].parts.call)) last = id;
    }
    add_entries(true);
    for (NodeId id = first_new; id < tree_.size(); ++id) {
      const auto own = last_backward.find(tree_[id].parts.stem);
      const NodeId parent =
          own != last_backward.end() ? own->second : enclosing_backward(tree_[id].parts.stem);
      tree_.link(id, parent);
      if (parent != kNoNode) tree_[id].micro_step = tree_[parent].micro_step;
    }
    for (const NodeId id : entry_nodes_) {
      if (id != kNoNode) tree_.dump_order.push_back(id);
    }
    for (const std::size_t entry : dump_.completion_order) {
      if (entry_nodes_[entry] != kNoNode) tree_.completion_order.push_back(entry_nodes_[entry]);
    }
  }

  /// A layer before an in-place one has no backward node of its own.
  NodeId enclosing_backward(std::string_view stem) const {
    const NodeId forward = tree_.find(fmt::format("{}.forward.0", stem));
    for (NodeId id = forward == kNoNode ? kNoNode : tree_[forward].parent; id != kNoNode;
         id = tree_[id].parent) {
      const NodeId backward = tree_[id].parts.pass == Pass::kBackward ? id : tree_.twin_of(id);
      if (backward != kNoNode) return backward;
    }
    return kNoNode;
  }

  void number_micro_steps() {
    if (dump_.numbers_micro_steps) return;
    int micro_step = 0;
    bool follows_backward = false;
    for (const NodeId id : tree_.depth_first()) {
      Node& node = tree_[id];
      if (node.parent == kNoNode && node.kind == NodeKind::kModule) {
        const bool is_forward = node.parts.pass == Pass::kForward;
        if (is_forward && follows_backward) ++micro_step;
        follows_backward = !is_forward;
      }
      node.micro_step = micro_step;
    }
  }

  dump::FrameworkDump& dump_;
  std::vector<std::string>& warnings_;
  ModuleTree tree_;
  NodeId key_count_ = 0;             // The first nodes are the keys of construct.json.
  std::vector<NodeId> entry_nodes_;  // the node of each entry; kNoNode for a repeated entry
};

}  // namespace

Node::Node(std::string full_name)
    : name(std::move(full_name)),
      parts(dump::parse_node_name(name)),
      kind(parts.is_api ? NodeKind::kApi : NodeKind::kModule) {}

const dump::Item* Node::first_tensor(dump::ItemGroup group) const {
  const auto found = std::ranges::find_if(
      items, [&](const dump::Item& item) { return item.form->group == group && item.form->is_tensor(); });
  return found == items.end() ? nullptr : &*found;
}

bool looks_up_rows(const Node& module) {
  const dump::Item* const input = module.first_tensor(dump::ItemGroup::kInput);
  const dump::Item* const table = module.first_tensor(dump::ItemGroup::kParameter);
  return input != nullptr && table != nullptr && contains(input->form->plain_dtype, "int") &&
         input->form->element_type != ElementType::kInt8 && table->form->is_float &&
         table->form->extents.size() == 2;
}

bool ModuleTree::has_modules() const {
  return std::ranges::find(nodes_, NodeKind::kModule, &Node::kind) != nodes_.end();
}

bool ModuleTree::has_modules_inside(const Node& node) const {
  return std::ranges::any_of(node.children, [&](NodeId child) {
    return !(*this)[child].parts.is_api && (*this)[child].parts.pass != Pass::kGradients;
  });
}

dump::Item ModuleTree::derive_item(std::span<const dump::Item* const> parts, dump::Derivation derivation,
                                   const std::string& suffix, const Shape& shape, std::size_t joined_axis) {
  dump::ItemForm& form = derived_forms_.emplace_back(*parts.front()->form);
  form.suffix = suffix;
  form.extents = shape;
  form.shape = fmt::format("[{}]", fmt::join(shape, ", "));
  form.count = static_cast<double>(checked_element_count(shape).value_or(0));
  form.derivation = derivation;
  form.joined_axis = joined_axis;
  for (const dump::Item* part : parts) {
    form.part_files.push_back(part->text);
    if (derivation == dump::Derivation::kJoined)
      form.part_lengths.push_back(part->form->extents[joined_axis]);
  }
  dump::Item item;
  item.form = &form;
  // Checksums do not combine, and a tensor that was not saved has no file.
  if (source.mode == dump::DumpMode::kTensor && std::ranges::all_of(parts, &dump::Item::has_file))
    item.text = join(form.part_files, " + ");
  return item;
}

NodeId ModuleTree::find(std::string_view name) const {
  const std::optional<dump::NameId> known = names_.find(name);
  return known ? find(*known) : kNoNode;
}

void ModuleTree::find_twins() {
  for (NodeId id = 0; id < size(); ++id) {
    Node& node = (*this)[id];
    if (node.parts.pass != dump::Pass::kBackward) continue;
    node.twin = find(dump::twin_name(node.name));
    if (node.twin != kNoNode) (*this)[node.twin].twin = id;
  }
}

NodeId ModuleTree::find_or_add(std::string_view name) {
  const dump::NameId position = names_.add(name);
  by_name_.resize(names_.size(), kNoNode);
  return find_or_add(position);
}

NodeId ModuleTree::find_or_add(dump::NameId name) {
  if (by_name_[name] == kNoNode) {
    by_name_[name] = size();
    nodes_.emplace_back(std::string(names_[name]));
  }
  return by_name_[name];
}

void ModuleTree::link(NodeId id, NodeId parent) {
  (*this)[id].parent = parent;
  children_of(parent).push_back(id);
}

std::vector<NodeId> ModuleTree::depth_first() const {
  if (!frozen_order_.empty()) return frozen_order_;
  std::vector<NodeId> order;
  order.reserve(nodes_.size());
  for (std::vector<NodeId> pending(roots.rbegin(), roots.rend()); !pending.empty();) {
    order.push_back(pending.back());
    pending.pop_back();
    const std::vector<NodeId>& children = (*this)[order.back()].children;
    pending.insert(pending.end(), children.rbegin(), children.rend());
  }
  return order;
}

ModuleTree build_tree(dump::FrameworkDump dump, std::vector<std::string>& warnings) {
  if (dump.has_lost_order) {
    warnings.push_back(dump.path +
                       ": its keys have been reordered, so the order of the calls is lost and the first "
                       "divergence may be wrong; use the file as it was dumped");
  }
  if (dump.entries.empty() && dump.links.empty())
    warnings.push_back(dump.path +
                       ": holds no calls; is it still being written, or did the run end before its step?");
  return TreeBuilder(dump, warnings).build();
}

}  // namespace ascendtool::mapping
