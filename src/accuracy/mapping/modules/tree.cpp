#include "accuracy/mapping/modules/tree.h"

namespace ascendtool::mapping {

Node::Node(std::string full_name)
    : name(std::move(full_name)),
      parts(dump::parse_node_name(name)),
      kind(parts.is_api ? NodeKind::kApi : NodeKind::kModule) {}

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

}  // namespace ascendtool::mapping
