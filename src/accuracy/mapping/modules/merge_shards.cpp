#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "accuracy/mapping/modules/matching.h"
#include "accuracy/mapping/modules/parallel_merge.h"
#include "accuracy/mapping/modules/tree/tree.h"
#include "base/text/text.h"

namespace ascendtool::mapping {
namespace {

using dump::Item;
using dump::Statistic;

/// Reductions are not deterministic, so copies of one tensor can differ this much in mean and norm.
constexpr double kReductionNoise = 1e-6;

bool agree(const Item& first, const Item& other, Statistic statistic) {
  const std::optional<double> a = first[statistic];
  const std::optional<double> b = other[statistic];
  if (!a || !b || *a == *b || (std::isnan(*a) && std::isnan(*b))) return true;
  const bool is_summed = statistic == Statistic::kMean || statistic == Statistic::kNorm;
  return is_summed && std::fabs(*a - *b) < kReductionNoise * (*a == 0 ? 1 : std::fabs(*a));
}

bool are_copies(const std::vector<const Item*>& parts) {
  return std::ranges::all_of(parts, [&](const Item* part) {
    return std::ranges::all_of(dump::kAllStatistics,
                               [&](Statistic statistic) { return agree(*parts.front(), *part, statistic); });
  });
}

struct Combined {
  double value;
  std::string formula;
};

Combined combine(Statistic statistic, const std::vector<double>& values) {
  const auto is_nan = [](double value) { return std::isnan(value); };
  const auto nan = std::ranges::find_if(values, is_nan);
  switch (statistic) {
    case Statistic::kMax:
      return {nan != values.end() ? *nan : std::ranges::max(values),
              fmt::format("max({})", fmt::join(values, ", "))};
    case Statistic::kMin:
      return {nan != values.end() ? *nan : std::ranges::min(values),
              fmt::format("min({})", fmt::join(values, ", "))};
    case Statistic::kMean:
      return {std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size()),
              fmt::format("mean({})", fmt::join(values, ", "))};
    case Statistic::kNorm: break;
  }
  return {std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0)),
          fmt::format("sqrt({}²)", fmt::join(values, "² + "))};
}

void combine_item(Item& item, const std::vector<const Item*>& parts, Node& node) {
  for (const Statistic statistic : dump::kAllStatistics) {
    std::vector<double> values;
    for (const Item* part : parts) {
      if (const std::optional<double> value = (*part)[statistic]) values.push_back(*value);
    }
    if (values.size() != parts.size()) continue;
    const Combined combined = combine(statistic, values);
    item.set(statistic, combined.value);
    node.merges.push_back(fmt::format("{} {} = {} = {}", item.form->suffix.substr(1),
                                      dump::statistic_name(statistic), combined.formula, combined.value));
  }
}

using Fingerprint = std::array<std::optional<double>, dump::kAllStatistics.size()>;

std::optional<Fingerprint> fingerprint_of(const Item& item) {
  if (!item.form->is_tensor() || item.has_non_finite_extreme() || item.is_non_finite(Statistic::kMean) ||
      item.is_non_finite(Statistic::kNorm)) {
    return std::nullopt;
  }
  return Fingerprint{item[Statistic::kMax], item[Statistic::kMin], item[Statistic::kMean],
                     item[Statistic::kNorm]};
}

/// The input of a reduction is a term of a sum, not a slice. We recognise it by its statistics in the node
/// that computed it.
std::set<Fingerprint> terms_of_sums(const ModuleTree& tree) {
  std::set<Fingerprint> terms;
  for (const NodeId id : tree.dump_order) {
    const Node& node = tree[id];
    if (!node.name.starts_with("Distributed") || !contains(node.parts.class_name, "reduce")) continue;
    for (const Item& item : node.items) {
      const std::optional<Fingerprint> fingerprint = fingerprint_of(item);
      if (fingerprint && item.form->group == dump::ItemGroup::kInput) terms.insert(*fingerprint);
    }
  }
  return terms;
}

/// Returns no parts unless every shard has the item.
std::vector<const Item*> parts_of(std::string_view suffix, std::vector<ItemFinder>& shards) {
  std::vector<const Item*> parts;
  for (ItemFinder& shard : shards) {
    const Item* const part = shard.find(suffix);
    if (part == nullptr || !part->form->is_tensor()) return {};
    parts.push_back(part);
  }
  return parts;
}

bool is_outside_modules(const ModuleTree& tree, const Node& node) {
  return node.kind == NodeKind::kApi && node.parent != kNoNode &&
         tree[node.parent].kind == NodeKind::kCollection;
}

class ShardMerger {
 public:
  explicit ShardMerger(std::vector<RankTree>& shards)
      : shards_(shards), tree_(shards.front().tree), terms_(terms_of_sums(tree_)) {
    for (const RankTree& shard : shards) {
      ranks_.push_back(shard.rank);
      // We do not match by name, because one extra call, such as logging on one rank, shifts the numbers of
      // all later calls.
      partners_.push_back(match_fuzzily(tree_, shard.tree));
    }
  }

  void merge() {
    for (const NodeId id : tree_.dump_order) {
      // Collections are shown rank by rank.
      if (!is_outside_modules(tree_, tree_[id])) merge_node(id);
    }
  }

 private:
  /// Returns no finders unless every shard has the node.
  std::vector<ItemFinder> items_of(NodeId id) const {
    std::vector<ItemFinder> shards;
    for (std::size_t i = 0; i < shards_.size() && id != kNoNode; ++i) {
      if (partners_[i][id] == kNoNode) return {};
      shards.emplace_back(shards_[i].tree[partners_[i][id]]);
    }
    return shards;
  }

  void merge_node(NodeId id) const {
    Node& node = tree_[id];
    std::vector<ItemFinder> shards = items_of(id);
    std::vector<ItemFinder> forward_shards = items_of(
        node.parts.pass == dump::Pass::kGradients ? tree_.find(fmt::format("{}.forward.0", node.parts.stem))
                                                  : kNoNode);
    for (Item& item : node.items) {
      const std::vector<const Item*> parts = parts_of(item.form->suffix, shards);
      if (are_copies(parts)) continue;
      if (node.merges.empty())
        node.merges.push_back(
            fmt::format("Merged from the tensor-parallel ranks {}.", fmt::join(ranks_, ", ")));
      const std::optional<Fingerprint> fingerprint = fingerprint_of(item);
      item.is_partial_sum =
          (fingerprint && terms_.contains(*fingerprint)) || is_gradient_of_copies(item, forward_shards);
      if (item.is_partial_sum)
        node.merges.push_back(item.form->suffix.substr(1) +
                              " is a partial sum on each rank, so its values are not judged.");
      combine_item(item, parts, node);
    }
  }

  /// With sequence parallelism, each rank has the whole weight of a norm, but only the gradient from its own
  /// tokens.
  static bool is_gradient_of_copies(const Item& item, std::vector<ItemFinder>& forward_shards) {
    const std::vector<const Item*> weights = parts_of(".parameters" + item.form->suffix, forward_shards);
    return !weights.empty() && are_copies(weights);
  }

  const std::vector<RankTree>& shards_;
  ModuleTree& tree_;  // the tree of the first shard
  std::set<Fingerprint> terms_;
  std::vector<std::size_t> ranks_;
  std::vector<Partners> partners_;  // by shard
};

}  // namespace

void merge_shards(std::vector<RankTree>& shards) {
  if (shards.size() > 1) ShardMerger(shards).merge();
}

}  // namespace ascendtool::mapping
