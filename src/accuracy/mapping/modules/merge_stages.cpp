#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "accuracy/dump/file_names.h"
#include "accuracy/mapping/modules/parallel_merge.h"
#include "base/stable_sort.h"
#include "base/text/text.h"

namespace ascendtool::mapping {
namespace {

using dump::ItemGroup;
using dump::Pass;

constexpr std::string_view kRankMark = "_rank";

/// Splits a module's name into the fields that the merge may change.
struct ModuleName {
  explicit ModuleName(const Node& node) : fields(split(node.name, '.')) {
    for (std::size_t i = 1; i + 1 < fields.size() && !layer; ++i) {
      if (fields[i] != "layers" && fields[i] != "layer") continue;
      layer_field = i + 1;
      layer = dump::parse_digits(fields[layer_field]);
    }
  }

  /// With a virtual pipeline, the model is a list of chunks.
  std::uint64_t chunk() const { return fields.size() > 1 ? dump::parse_digits(fields[1]).value_or(0) : 0; }

  /// Returns the list that holds the layer, without the chunk, such as "module.decoder.layers".
  std::string list() const {
    const auto first = fields.begin() + (is_digits(fields[1]) ? 2 : 1);
    return join(std::vector<std::string>(first, fields.begin() + static_cast<std::ptrdiff_t>(layer_field)),
                ".");
  }

  std::vector<std::string_view> fields;
  std::size_t layer_field = 0;
  std::optional<std::uint64_t> layer;
};

bool has_same_data(const Node& a, const Node& b) {
  return !a.items.empty() && std::ranges::equal(a.items, b.items, &dump::Item::has_same_statistics);
}

/// The model's forward results come from its last stage, and so do the gradients that enter its backward
/// pass.
void take_last_stage_items(Node& merged, const Node& later) {
  if (merged.parts.pass == Pass::kGradients) return;
  const ItemGroup group = merged.parts.pass == Pass::kBackward ? ItemGroup::kInput : ItemGroup::kOutput;
  const auto is_in_group = [&](const dump::Item& item) { return item.form->group == group; };
  std::erase_if(merged.items, is_in_group);
  std::ranges::copy_if(later.items, std::back_inserter(merged.items), is_in_group);
  sort_stably(merged.items, {}, [](const dump::Item& item) { return item.form->group; });
  merged.has_entry = merged.has_entry || later.has_entry;
  merged.merges.insert(merged.merges.end(), later.merges.begin(), later.merges.end());
}

class StageMerger {
 public:
  StageMerger(const std::vector<std::vector<RankTree>>& stages, std::size_t chunks)
      : stages_(stages), chunks_(chunks), first_rank_(stages.front().front().rank) {}

  ModuleTree merge() && {
    describe_source();
    reserve_top_level();
    for (const std::uint64_t chunk : chunks_in_use()) {
      for (const std::vector<RankTree>& stage : stages_) add_stage(stage.front(), chunk);
    }
    for (const std::vector<RankTree>& stage : stages_) {
      for (const RankTree& shard : stage) add_collections(shard);
    }
    finish();
    return std::move(merged_);
  }

 private:
  void describe_source() {
    merged_.source = stages_.front().front().tree.source;
    merged_.source.is_merged = true;
    for (const std::vector<RankTree>& stage : stages_) {
      for (const RankTree& shard : stage) merged_.source.forms.push_back(shard.tree.source.forms.front());
    }
  }

  /// The top level keeps the first rank's order, and the nodes of other ranks are inserted into it.
  void reserve_top_level() {
    const RankTree& first = stages_.front().front();
    number_layers(first.tree, 0);
    for (const NodeId id : first.tree.roots) {
      const Node& node = first.tree[id];
      if (node.kind == NodeKind::kCollection) {
        collection_of_all_ranks(node);
      } else if (chunk_of(node) == 0) {
        const NodeId root = merged_.find_or_add(merged_name(node, first.rank));
        merged_[root].micro_step = node.micro_step;
        merged_.link(root, kNoNode);
      }
    }
    next_layers_.clear();
  }

  std::uint64_t chunk_of(const Node& node) const {
    return chunks_ > 1 && node.kind == NodeKind::kModule
               ? std::min<std::uint64_t>(ModuleName(node).chunk(), chunks_ - 1)
               : 0;
  }

  /// We do not loop up to `chunks_`, because the user may have mistyped a huge number.
  std::set<std::uint64_t> chunks_in_use() const {
    std::set<std::uint64_t> chunks{0};
    for (const std::vector<RankTree>& stage : stages_) {
      const ModuleTree& tree = stage.front().tree;
      for (NodeId id = 0; id < tree.size(); ++id) chunks.insert(chunk_of(tree[id]));
    }
    return chunks;
  }

  /// Each list of layers continues where it ended in the previous stage. Numbers that already do so are kept,
  /// and so are the gaps of a dump that has only some layers.
  void number_layers(const ModuleTree& tree, std::size_t chunk) {
    std::map<std::string, std::set<std::uint64_t>> lists;
    for (NodeId id = 0; id < tree.size(); ++id) {
      if (tree[id].kind != NodeKind::kModule || chunk_of(tree[id]) != chunk) continue;
      if (const ModuleName name(tree[id]); name.layer) lists[name.list()].insert(*name.layer);
    }
    for (const auto& [list, layers] : lists) {
      std::uint64_t& next = next_layers_[list];
      layer_offsets_[list] = next - std::min(next, *layers.begin());
      next = *layers.rbegin() + layer_offsets_[list] + 1;
    }
  }

  std::string merged_name(const Node& node, std::size_t rank) const {
    if (node.kind == NodeKind::kApi) {
      if (rank == first_rank_) return node.name;
      return fmt::format("{}{}{}{}", node.parts.stem, kRankMark, rank,
                         node.name.substr(node.parts.stem.size()));
    }
    ModuleName name(node);
    if (chunks_ > 1 && name.chunk() > 0) name.fields[1] = "0";
    const auto offset = name.layer ? layer_offsets_.find(name.list()) : layer_offsets_.end();
    const std::string number =
        offset == layer_offsets_.end() ? "" : std::to_string(*name.layer + offset->second);
    if (!number.empty()) name.fields[name.layer_field] = number;
    return join(std::vector<std::string>(name.fields.begin(), name.fields.end()), ".");
  }

  void add_stage(const RankTree& stage, std::size_t chunk) {
    const ModuleTree& tree = stage.tree;
    number_layers(tree, chunk);
    NodeValues<NodeId> placed(tree, kNoNode);
    std::map<NodeId, std::vector<NodeId>> added;  // by parent
    std::set<NodeId> repeated;
    for (const NodeId id : tree.depth_first()) {
      const Node& node = tree[id];
      const bool is_wanted = node.parent != kNoNode
                                 ? placed[node.parent] != kNoNode
                                 : node.kind != NodeKind::kCollection && chunk_of(node) == chunk;
      if (!is_wanted || (node.kind == NodeKind::kApi && repeated.contains(node.parent))) continue;
      const NodeId known = merged_.find(merged_name(node, stage.rank));
      if (known != kNoNode && filled_.contains(known)) {
        // Every stage runs some small modules identically, such as the rotary embedding, and one copy is
        // enough. We still visit the modules inside, because a wrapper's data can be equal only because it is
        // zero or None.
        if (has_same_data(merged_[known], node)) {
          repeated.insert(id);
        } else {
          take_last_stage_items(merged_[known], node);
        }
        placed[id] = known;
        continue;
      }
      placed[id] = copy(node, merged_name(node, stage.rank));
      if (known == kNoNode)
        added[node.parent == kNoNode ? kNoNode : placed[node.parent]].push_back(placed[id]);
    }
    for (const auto& [parent, children] : added) attach_children(parent, children);
  }

  NodeId copy(const Node& node, const std::string& name) {
    const NodeId id = merged_.find_or_add(name);
    Node& made = merged_[id];
    made.kind = node.kind;
    made.micro_step = node.micro_step;
    made.has_entry = node.has_entry;
    made.items = node.items;
    made.stack = node.stack;
    made.merges = node.merges;
    filled_.insert(id);
    return id;
  }

  /// A later stage runs after the earlier ones in the forward pass, and before them in the backward pass.
  void attach_children(NodeId parent, const std::vector<NodeId>& children) {
    for (const NodeId child : children) merged_[child].parent = parent;
    if (parent == kNoNode) return attach_roots(children);
    std::vector<NodeId>& siblings = merged_[parent].children;
    siblings.insert(merged_[parent].parts.pass == Pass::kBackward ? siblings.begin() : siblings.end(),
                    children.begin(), children.end());
  }

  /// Handles a model without a wrapper, whose layers are at the top level. Their call numbers identify the
  /// micro batch.
  void attach_roots(const std::vector<NodeId>& added) {
    std::map<std::pair<Pass, std::string_view>, std::vector<NodeId>> batches;
    for (const NodeId id : added) {
      const bool is_module = merged_[id].kind == NodeKind::kModule;
      batches[{is_module ? merged_[id].parts.pass : Pass::kNone, is_module ? merged_[id].parts.call : ""}]
          .push_back(id);
    }
    std::vector<NodeId>& roots = merged_.roots;
    for (const auto& batch : batches) {
      const auto is_of_batch = [&](NodeId id) {
        return merged_[id].kind == NodeKind::kModule &&
               std::pair(merged_[id].parts.pass, merged_[id].parts.call) == batch.first;
      };
      auto place = std::ranges::find_if(roots, is_of_batch);
      if (batch.first.first == Pass::kForward && place != roots.end())
        place = std::find_if(roots.rbegin(), roots.rend(), is_of_batch).base();
      roots.insert(place, batch.second.begin(), batch.second.end());
    }
  }

  NodeId collection_of_all_ranks(const Node& collection) {
    const std::string name =
        fmt::format("{}_All_Ranks.{}", kCollectionName, dump::last_field(collection.name));
    if (const NodeId known = merged_.find(name); known != kNoNode) return known;
    const NodeId id = copy(collection, name);
    merged_.link(id, kNoNode);
    return id;
  }

  void add_collections(const RankTree& shard) {
    for (const NodeId root : shard.tree.roots) {
      const Node& collection = shard.tree[root];
      if (collection.kind != NodeKind::kCollection) continue;
      const NodeId id = copy(collection, fmt::format("{}_Rank{}.{}", kCollectionName, shard.rank,
                                                     dump::last_field(collection.name)));
      merged_.link(id, collection_of_all_ranks(collection));
      for (const NodeId api : collection.children) {
        const std::string name = merged_name(shard.tree[api], shard.rank);
        if (merged_.find(name) == kNoNode) merged_.link(copy(shard.tree[api], name), id);
      }
    }
  }

  /// No dump has the order of the whole model, so we take it from the tree: a node completes after its
  /// children.
  void finish() {
    std::vector<NodeId> open;
    const auto close_until = [&](NodeId parent) {
      for (; !open.empty() && open.back() != parent; open.pop_back()) {
        if (merged_[open.back()].has_entry) merged_.dump_order.push_back(open.back());
      }
    };
    for (const NodeId id : merged_.depth_first()) {
      Node& node = merged_[id];
      close_until(node.parent);
      open.push_back(id);
      if (node.parent == kNoNode) continue;
      node.micro_step = merged_[node.parent].micro_step;
      if (merged_[node.parent].kind != NodeKind::kCollection) node.written_parent = node.parent;
    }
    close_until(kNoNode);
    merged_.completion_order = merged_.dump_order;
    merged_.find_twins();
  }

  const std::vector<std::vector<RankTree>>& stages_;
  std::size_t chunks_;
  std::size_t first_rank_;
  ModuleTree merged_;
  std::set<NodeId> filled_;
  // The keys of these maps are lists of layers.
  std::map<std::string, std::uint64_t> layer_offsets_;  // for the current stage
  std::map<std::string, std::uint64_t> next_layers_;
};

}  // namespace

ModuleTree merge_stages(const std::vector<std::vector<RankTree>>& stages, std::size_t virtual_pipeline) {
  return StageMerger(stages, virtual_pipeline).merge();
}

std::string without_rank_mark(std::string_view api_stem) {
  const std::size_t mark = api_stem.rfind(kRankMark);
  const bool is_marked =
      mark != std::string_view::npos && is_digits(api_stem.substr(mark + kRankMark.size()));
  return std::string(is_marked ? api_stem.substr(0, mark) : api_stem);
}

}  // namespace ascendtool::mapping
