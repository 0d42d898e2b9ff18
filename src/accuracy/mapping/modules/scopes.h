#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "accuracy/mapping/modules/tree.h"

namespace ascendtool::mapping {

/// Where in the model each node of a tree is, whatever its class, family and call: a module's path, or for an
/// API its module's path and its function.
class Scopes {
 public:
  explicit Scopes(const ModuleTree& tree);

  /// Each once. Empty for a collection.
  const std::vector<std::string>& all() const { return scopes_; }
  // Positions in `all()`.
  std::optional<std::size_t> find(const std::string& scope) const;
  std::size_t position_of(NodeId id) const { return by_node_[id]; }
  const std::string& of(NodeId id) const { return scopes_[by_node_[id]]; }

  /// The class of each module, by path.
  const std::unordered_map<std::string, std::string>& classes() const { return classes_; }

 private:
  std::size_t add(std::string scope);

  std::vector<std::string> scopes_;
  std::unordered_map<std::string, std::size_t> positions_;
  NodeValues<std::size_t> by_node_;
  std::unordered_map<std::string, std::string> classes_;
};

}  // namespace ascendtool::mapping
