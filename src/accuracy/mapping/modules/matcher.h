#pragma once

#include <functional>
#include <optional>
#include <span>

#include "accuracy/mapping/modules/dump_pairs.h"
#include "accuracy/mapping/modules/port/signatures.h"
#include "accuracy/mapping/modules/rules/name_mapping.h"
#include "base/parallel/job.h"

namespace ascendtool::mapping {

/// Matches the nodes and items of each pair of trees in the way that the request asks for.
class Matcher {
 public:
  /// Reads the mapping files. Throws a FileError.
  explicit Matcher(const MatchRequest& request);

  /// Settles what depends on the models, by looking at the first pair of dumps. It infers the mapping if the
  /// user asked for that.
  void prepare(const TreePair& first, Job& job);

  /// It gets a match for each item of a target node. In the graph, it gets none for an unmatched node.
  using ItemSink = std::function<void(NodeId id, std::span<const ItemMatch> items)>;

  // Both are safe on any thread. The first sets the partners, and may add nodes and items to the trees.
  void match_nodes(TreePair& trees, Workers& workers) const;
  void match_items(TreePair& trees, const ItemSink& sink) const;

  /// Records the rules that these trees used, so that the unused ones can be named at the end.
  void record_use(const TreePair& trees);
  void warn_of_unused_rules(Job& job) const;

  /// It is empty unless nodes are matched by scope.
  const std::optional<LayerMapping>& layer_mapping() const { return layers_; }

 private:
  void suggest(const TreePair& first, Job& job);
  void match_with_rules(TreePair& trees, Workers& workers) const;
  void pair_items(TreePair& trees, NodeId id, std::vector<ItemMatch>& pairs) const;

  const MatchRequest& request_;
  NameMapping names_;
  MappingKeys unseen_keys_;
  std::optional<MappingFile> layer_file_;
  RuleUsage layer_usage_;
  std::optional<LayerMapping> layers_;
};

}  // namespace ascendtool::mapping
