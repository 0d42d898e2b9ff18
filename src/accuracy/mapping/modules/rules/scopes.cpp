#include "accuracy/mapping/modules/rules/scopes.h"

#include <map>

#include "accuracy/dump/file_names.h"
#include "accuracy/mapping/modules/tree/stack_frames.h"

namespace ascendtool::mapping {
namespace {

/// In the old Megatron, a pipeline stage numbers its layers as the whole model does. This class renumbers
/// them from 0.
class LayerNumbers {
 public:
  explicit LayerNumbers(const ModuleTree& tree) {
    for (NodeId id = 0; id < tree.size(); ++id) {
      const dump::NodeName& name = tree[id].parts;
      if (!name.is_api && name.class_name == "ParallelTransformer")
        first_[dump::join_fields(name.path, "layers.")] = UINT64_MAX;
    }
    for (NodeId id = 0; id < tree.size(); ++id) {
      for (auto& [prefix, first] : first_)
        first = std::min(first, number_in(tree[id].parts.path, prefix).value_or(first));
    }
  }

  std::string from_zero(std::string_view path) const {
    for (const auto& [prefix, first] : first_) {
      if (const std::optional<std::uint64_t> number = number_in(path, prefix)) {
        const std::size_t end = std::min(path.find('.', prefix.size()), path.size());
        return prefix + std::to_string(*number - first).append(path.substr(end));
      }
    }
    return std::string(path);
  }

 private:
  static std::optional<std::uint64_t> number_in(std::string_view path, std::string_view prefix) {
    if (!path.starts_with(prefix)) return std::nullopt;
    path.remove_prefix(prefix.size());
    return dump::parse_digits(path.substr(0, path.find('.')));
  }

  std::map<std::string, std::uint64_t> first_;  // the first layer number for each "PATH.layers."
};

std::string api_scope(const ModuleTree& tree, const Node& api, const LayerNumbers& layers) {
  std::string scope =
      api.written_parent == kNoNode ? "" : layers.from_zero(tree[api.written_parent].parts.path);
  if (tree.source.has_old_stacks && api.stack && !api.name.starts_with("Primitive") &&
      !api.name.starts_with("Jit")) {
    scope = dump::join_fields(scope, calling_function(*api.stack, tree.source.framework == "mindspore"));
  }
  return dump::join_fields(scope, api.parts.class_name);
}

}  // namespace

Scopes::Scopes(const ModuleTree& tree) : by_node_(tree, add("")) {
  const LayerNumbers layers(tree);
  for (NodeId id = 0; id < tree.size(); ++id) {
    const Node& node = tree[id];
    if (node.twin != kNoNode && node.twin < id) {
      by_node_[id] = by_node_[node.twin];
    } else if (node.kind == NodeKind::kModule) {
      by_node_[id] = add(layers.from_zero(node.parts.path));
      classes_.try_emplace(of(id), node.parts.class_name);
    } else if (node.kind == NodeKind::kApi) {
      const NodeId forward = node.parts.pass == dump::Pass::kBackward ? tree.twin_of(id) : kNoNode;
      by_node_[id] = add(api_scope(tree, forward == kNoNode ? node : tree[forward], layers));
    }
  }
}

std::optional<std::size_t> Scopes::find(const std::string& scope) const {
  const auto found = positions_.find(scope);
  return found == positions_.end() ? std::nullopt : std::optional(found->second);
}

std::size_t Scopes::add(std::string scope) {
  const auto [known, is_new] = positions_.try_emplace(scope, scopes_.size());
  if (is_new) scopes_.push_back(std::move(scope));
  return known->second;
}

}  // namespace ascendtool::mapping
