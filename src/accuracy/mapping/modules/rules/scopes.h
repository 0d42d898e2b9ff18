#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "accuracy/mapping/modules/tree/tree.h"

namespace ascendtool::mapping {

/// A scope says where a node is in the model, and ignores its class, family and call. For a module it is the
/// path. For an API it is the path of its module, followed by its function.
class Scopes {
 public:
  explicit Scopes(const ModuleTree& tree);

  /// Returns each scope once. The scope of a collection is empty.
  const std::vector<std::string>& all() const { return scopes_; }
  // `find` and `position_of` return positions in `all()`.
  std::optional<std::size_t> find(const std::string& scope) const;
  std::size_t position_of(NodeId id) const { return by_node_[id]; }
  const std::string& of(NodeId id) const { return scopes_[by_node_[id]]; }

  /// Maps the path of each module to its class.
  const std::unordered_map<std::string, std::string>& classes() const { return classes_; }

 private:
  std::size_t add(std::string scope);

  std::vector<std::string> scopes_;
  std::unordered_map<std::string, std::size_t> positions_;
  NodeValues<std::size_t> by_node_;
  std::unordered_map<std::string, std::string> classes_;
};

}  // namespace ascendtool::mapping
