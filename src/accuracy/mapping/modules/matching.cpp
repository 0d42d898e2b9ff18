#include "accuracy/mapping/modules/matching.h"

#include <array>

#include "accuracy/mapping/modules/parallel_merge.h"

namespace ascendtool::mapping {
namespace {

/// Returns the nodes that have an entry, in the order of the dump, and then the other nodes.
std::vector<NodeId> counting_order(const ModuleTree& tree) {
  std::vector<NodeId> order = tree.dump_order;
  for (NodeId id = 0; id < tree.size(); ++id) {
    if (!tree[id].has_entry) order.push_back(id);
  }
  return order;
}

constexpr std::size_t kPasses = 4;

std::string name_without_call(const Node& api) {
  return without_rank_mark(api.parts.stem) + static_cast<char>(api.parts.pass);
}

void match_apis_among(const std::vector<NodeId>& target_nodes, const ModuleTree& target,
                      const std::vector<NodeId>& golden_nodes, const ModuleTree& golden, Partners& partners) {
  std::unordered_map<std::string, std::vector<NodeId>> waiting;  // in reverse order
  for (auto id = golden_nodes.rbegin(); id != golden_nodes.rend(); ++id) {
    if (golden[*id].kind == NodeKind::kApi) waiting[name_without_call(golden[*id])].push_back(*id);
  }
  for (const NodeId id : target_nodes) {
    const auto calls =
        target[id].kind == NodeKind::kApi ? waiting.find(name_without_call(target[id])) : waiting.end();
    if (calls == waiting.end() || calls->second.empty()) continue;
    partners[id] = calls->second.back();
    calls->second.pop_back();
  }
}

/// Lists the nodes of each scope and pass, in counting order.
using Calls = std::vector<std::array<std::vector<NodeId>, kPasses>>;

Calls calls_by_scope(const ModuleTree& tree, const Scopes& scopes) {
  Calls calls(scopes.all().size());
  for (const NodeId id : counting_order(tree)) {
    if (tree[id].kind == NodeKind::kCollection) continue;
    calls[scopes.position_of(id)][static_cast<std::size_t>(tree[id].parts.pass)].push_back(id);
  }
  return calls;
}

}  // namespace

Partners match_by_name(const ModuleTree& target, const ModuleTree& golden) {
  const bool checks_ancestors = target.source.has_construct && golden.source.has_construct;
  Partners partners(target, kNoNode);
  for (const NodeId id : target.depth_first()) {
    const NodeId same = golden.find(target[id].name);
    if (same == kNoNode) continue;
    const NodeId parent = target[id].parent;
    const NodeId golden_parent = golden[same].parent;
    const bool same_place = parent == kNoNode || golden_parent == kNoNode ? parent == golden_parent
                                                                          : partners[parent] == golden_parent;
    if (same_place || !checks_ancestors) partners[id] = same;
  }
  return partners;
}

Partners match_fuzzily(const ModuleTree& target, const ModuleTree& golden) {
  Partners partners(target, kNoNode);
  match_apis_among(target.roots, target, golden.roots, golden, partners);
  for (const NodeId id : target.depth_first()) {
    if (target[id].kind != NodeKind::kApi) partners[id] = golden.find(target[id].name);
    if (partners[id] != kNoNode && !target[id].children.empty()) {
      match_apis_among(target[id].children, target, golden[partners[id]].children, golden, partners);
    }
  }
  return partners;
}

Partners match_by_scope(const ModuleTree& target, const Scopes& target_scopes, const ModuleTree& golden,
                        const Scopes& golden_scopes, const LayerMapping& mapping) {
  const Calls target_calls = calls_by_scope(target, target_scopes);
  const Calls golden_calls = calls_by_scope(golden, golden_scopes);
  Partners partners(target, kNoNode);
  for (std::size_t scope = 0; scope < target_calls.size(); ++scope) {
    const std::optional<std::size_t> other =
        golden_scopes.find(mapping.translate(target_scopes.all()[scope], target_scopes));
    for (std::size_t pass = 0; other && pass < kPasses; ++pass) {
      const std::vector<NodeId>& target_nodes = target_calls[scope][pass];
      const std::vector<NodeId>& golden_nodes = golden_calls[*other][pass];
      for (std::size_t k = 0; k < std::min(target_nodes.size(), golden_nodes.size()); ++k)
        partners[target_nodes[k]] = golden_nodes[k];
    }
  }
  for (NodeId id = 0; id < target.size(); ++id) {
    if (target[id].kind == NodeKind::kCollection) partners[id] = golden.find(target[id].name);
    for (const NodeId member : target[id].members) partners[member] = partners[id];
  }
  return partners;
}

Partners reversed(const Partners& partners, const ModuleTree& target, const ModuleTree& golden) {
  Partners back(golden, kNoNode);
  for (const NodeId id : target.depth_first()) {
    if (partners[id] == kNoNode || target[id].joined_into != kNoNode) continue;
    back[partners[id]] = id;
    for (const NodeId member : golden[partners[id]].members) back[member] = id;
  }
  return back;
}

}  // namespace ascendtool::mapping
