#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "accuracy/dump/framework/framework_dump.h"
#include "accuracy/dump/framework/node_name.h"

namespace ascendtool::mapping {

/// A position in a tree's nodes.
using NodeId = std::int32_t;
inline constexpr NodeId kNoNode = -1;

enum class NodeKind : std::uint8_t { kModule, kApi, kCollection };

/// One call of a module or an API, a module's parameter gradients, or a run of APIs outside any module.
struct Node {
  explicit Node(std::string full_name);
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;

  const std::string name;
  const dump::NodeName parts;
  NodeKind kind;

  NodeId parent = kNoNode;
  std::vector<NodeId> children;
  NodeId written_parent = kNoNode;  ///< as construct.json has it, before any repair
  NodeId twin = kNoNode;            ///< the same call in the other direction
  int micro_step = 0;

  bool has_entry = false;
  std::vector<dump::Item> items;
  std::vector<dump::Transfer> transfers;
  std::shared_ptr<const dump::Stack> stack;
  std::vector<std::string> merges;  ///< how a parallel merge came to its statistics
};

/// The calls of one step of one rank, nested. Its depth has no limit, so nothing may recurse over it.
class ModuleTree {
 public:
  /// What does not depend on the nodes.
  struct Source {
    std::string path;  ///< of dump.json
    std::string tensor_folder;
    dump::DumpMode mode = dump::DumpMode::kStatistics;
    std::string framework;
    std::string level;
    bool has_construct = false;
    bool has_stacks = false;
    bool has_old_stacks = false;
    bool is_merged = false;  ///< from the dumps of several ranks
    std::vector<std::shared_ptr<const dump::ItemForms>> forms;
  };

  ModuleTree() = default;
  /// Has no nodes yet, but can add them by their positions in `names`.
  explicit ModuleTree(StringPool names) : names_(std::move(names)), by_name_(names_.size(), kNoNode) {}

  Source source;
  std::vector<NodeId> roots;
  // Of the nodes that have an entry.
  std::vector<NodeId> dump_order;
  std::vector<NodeId> completion_order;

  /// In the order in which they were added.
  NodeId size() const { return static_cast<NodeId>(nodes_.size()); }
  Node& operator[](NodeId id) { return nodes_[static_cast<std::size_t>(id)]; }
  const Node& operator[](NodeId id) const { return nodes_[static_cast<std::size_t>(id)]; }

  /// kNoNode if there is none.
  NodeId find(std::string_view name) const;
  NodeId find(dump::NameId name) const { return by_name_[name]; }
  std::string_view text_of(dump::NameId name) const { return names_[name]; }
  NodeId twin_of(NodeId id) const { return id == kNoNode ? kNoNode : (*this)[id].twin; }
  /// To be called once all calls have their nodes.
  void find_twins();
  /// A new node is linked to nothing.
  NodeId find_or_add(std::string_view name);
  NodeId find_or_add(dump::NameId name);

  /// The roots for kNoNode.
  std::vector<NodeId>& children_of(NodeId id) { return id == kNoNode ? roots : (*this)[id].children; }
  const std::vector<NodeId>& children_of(NodeId id) const {
    return id == kNoNode ? roots : (*this)[id].children;
  }
  /// Appends a node that has no place yet to the children of `parent`.
  void link(NodeId id, NodeId parent);

  /// Each parent before its children.
  std::vector<NodeId> depth_first() const;

 private:
  std::deque<Node> nodes_;
  StringPool names_{0};
  std::vector<NodeId> by_name_;  // by position in `names_`
};

/// A value for each node of one tree.
template <class T>
class NodeValues {
 public:
  NodeValues() = default;
  explicit NodeValues(const ModuleTree& tree, const T& value = T())
      : values_(static_cast<std::size_t>(tree.size()), value) {}

  T& operator[](NodeId id) { return values_[static_cast<std::size_t>(id)]; }
  const T& operator[](NodeId id) const { return values_[static_cast<std::size_t>(id)]; }
  auto begin() const { return values_.begin(); }
  auto end() const { return values_.end(); }

 private:
  std::vector<T> values_;
};

inline constexpr std::string_view kCollectionName = "Apis_Between_Modules";

/// Nests the dump's calls, repairing what the dumper is known to get wrong. Every name in it gets a node.
ModuleTree build_tree(dump::FrameworkDump dump, std::vector<std::string>& warnings);

}  // namespace ascendtool::mapping
