#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "accuracy/dump/framework/framework_dump.h"
#include "accuracy/dump/framework/node_name.h"

namespace ascendtool::mapping {

/// Identifies a node by its position in the tree's list of nodes.
using NodeId = std::int32_t;
inline constexpr NodeId kNoNode = -1;

enum class NodeKind : std::uint8_t { kModule, kApi, kCollection };

/// A node is one call of a module or an API, a module's parameter gradients, or consecutive APIs outside any
/// module.
struct Node {
  explicit Node(std::string full_name);
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;

  const std::string name;
  const dump::NodeName parts;
  NodeKind kind;

  NodeId parent = kNoNode;
  std::vector<NodeId> children;
  NodeId written_parent = kNoNode;  ///< the parent in construct.json, before any repair
  NodeId twin = kNoNode;            ///< the backward node of a forward call, or the reverse
  int micro_step = 0;

  bool has_entry = false;
  std::vector<dump::Item> items;
  std::vector<dump::Transfer> transfers;
  std::shared_ptr<const dump::Stack> stack;
  std::vector<std::string> merges;  ///< lines that explain how a parallel merge computed the statistics

  /// A joined node is in no dump. It stands for these siblings, which the other model has fused.
  std::vector<NodeId> members;
  NodeId joined_into = kNoNode;

  bool is_joined() const { return !members.empty(); }
  bool is_forward_module() const { return kind == NodeKind::kModule && parts.pass == dump::Pass::kForward; }
  /// Returns null if the group has no tensor.
  const dump::Item* first_tensor(dump::ItemGroup group) const;
};

/// Returns whether a module is an embedding: it takes integers, and has a table of floats.
bool looks_up_rows(const Node& module);

/// Holds the nested calls of one step of one rank. The depth has no limit, so no code may recurse over the
/// tree.
class ModuleTree {
 public:
  /// Holds the facts about the dump that do not belong to a node.
  struct Source {
    std::string path;  ///< the path of dump.json
    std::string tensor_folder;
    dump::DumpMode mode = dump::DumpMode::kStatistics;
    std::string framework;
    std::string level;
    bool has_construct = false;
    bool has_stacks = false;
    bool has_old_stacks = false;
    bool is_merged = false;  ///< The tree was merged from the dumps of several ranks.
    std::vector<std::shared_ptr<const dump::ItemForms>> forms;
  };

  ModuleTree() = default;
  /// Creates a tree without nodes. They can then be added by their positions in `names`.
  explicit ModuleTree(StringPool names) : names_(std::move(names)), by_name_(names_.size(), kNoNode) {}

  Source source;
  std::vector<NodeId> roots;
  // These two lists hold only the nodes that have an entry.
  std::vector<NodeId> dump_order;
  std::vector<NodeId> completion_order;

  /// Nodes are numbered from 0 in the order in which they were added.
  NodeId size() const { return static_cast<NodeId>(nodes_.size()); }
  Node& operator[](NodeId id) { return nodes_[static_cast<std::size_t>(id)]; }
  const Node& operator[](NodeId id) const { return nodes_[static_cast<std::size_t>(id)]; }

  /// Returns kNoNode if there is no such node.
  NodeId find(std::string_view name) const;
  NodeId find(dump::NameId name) const { return by_name_[name]; }
  std::string_view text_of(dump::NameId name) const { return names_[name]; }
  NodeId twin_of(NodeId id) const { return id == kNoNode ? kNoNode : (*this)[id].twin; }
  /// Call this after all calls have their nodes.
  void find_twins();
  /// A new node has no parent, and is not yet a root.
  NodeId find_or_add(std::string_view name);
  NodeId find_or_add(dump::NameId name);

  /// For kNoNode, returns the roots.
  std::vector<NodeId>& children_of(NodeId id) { return id == kNoNode ? roots : (*this)[id].children; }
  const std::vector<NodeId>& children_of(NodeId id) const {
    return id == kNoNode ? roots : (*this)[id].children;
  }
  /// Appends a node that is not yet linked to the children of `parent`.
  void link(NodeId id, NodeId parent);

  /// Lists each parent before its children.
  std::vector<NodeId> depth_first() const;
  /// Keeps that list, since a comparison asks for it a dozen times. Call it again after adding a node.
  void freeze() {
    frozen_order_.clear();
    frozen_order_ = depth_first();
  }

  bool has_modules() const;
  bool has_modules_inside(const Node& node) const;

  /// Returns a tensor without statistics, which is computed from `parts` and otherwise like the first of
  /// them.
  dump::Item derive_item(std::span<const dump::Item* const> parts, dump::Derivation derivation,
                         const std::string& suffix, const Shape& shape, std::size_t joined_axis = 0);

 private:
  std::deque<Node> nodes_;
  StringPool names_{0};
  std::vector<NodeId> frozen_order_;
  dump::ItemForms derived_forms_;
  std::vector<NodeId> by_name_;  // by position in `names_`
};

/// Holds a value for each node of one tree.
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

/// Maps each target node to its golden partner, or to kNoNode. Several nodes may have the same partner.
using Partners = NodeValues<NodeId>;

inline constexpr std::string_view kCollectionName = "Apis_Between_Modules";

/// Nests the dump's calls, and repairs the known mistakes of the dumper. Every name in the dump gets a node.
ModuleTree build_tree(dump::FrameworkDump dump, std::vector<std::string>& warnings);

/// Looks up a node's items by suffix, in constant time even for an optimizer's thousands of arguments.
class ItemFinder {
 public:
  explicit ItemFinder(const Node& node) : items_(&node.items) {}

  /// `hint` is the item's most likely position. Returns null if there is no such item.
  const dump::Item* find(std::string_view suffix, std::size_t hint = 0) {
    constexpr std::size_t kFewItems = 32;
    const auto has_suffix = [&](const dump::Item& item) { return item.form->suffix == suffix; };
    if (hint < items_->size() && has_suffix((*items_)[hint])) return &(*items_)[hint];
    if (items_->size() <= kFewItems) {
      const auto found = std::ranges::find_if(*items_, has_suffix);
      return found == items_->end() ? nullptr : &*found;
    }
    if (by_suffix_.empty()) {
      for (const dump::Item& item : *items_) by_suffix_.emplace(item.form->suffix, &item);
    }
    const auto found = by_suffix_.find(suffix);
    return found == by_suffix_.end() ? nullptr : found->second;
  }

 private:
  const std::vector<dump::Item>* items_;
  std::unordered_map<std::string_view, const dump::Item*> by_suffix_;  // built on first use
};

}  // namespace ascendtool::mapping
