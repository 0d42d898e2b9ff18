#include "accuracy/mapping/modules/api_alignment.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "accuracy/mapping/modules/parallel_merge.h"
#include "accuracy/mapping/modules/suggest/assignment.h"

namespace ascendtool::mapping {
namespace {

using Ids = std::vector<NodeId>;

/// The calls of the target and of the golden that may pair with each other.
struct Candidates {
  Ids targets;
  Ids goldens;
};

/// Scoring takes the product of the two lengths, so longer lists pair by their order alone.
constexpr std::size_t kMaxScoredPairs = 4096;

/// The APIs of the top level lie in collections.
Ids apis_in(const ModuleTree& tree, NodeId parent) {
  Ids apis;
  for (const NodeId id : tree.children_of(parent)) {
    if (tree[id].kind == NodeKind::kApi) apis.push_back(id);
    if (tree[id].kind != NodeKind::kCollection) continue;
    std::ranges::copy_if(tree[id].children, std::back_inserter(apis),
                         [&](NodeId child) { return tree[child].kind == NodeKind::kApi; });
  }
  return apis;
}

/// Two calls of one function are the more likely the same, the more their results agree.
double likeness(const Node& target, const Node& golden) {
  constexpr double kCloseNorms = 0.02;
  const dump::Item* const own = target.first_tensor(dump::ItemGroup::kOutput);
  const dump::Item* const other = golden.first_tensor(dump::ItemGroup::kOutput);
  if (own == nullptr || other == nullptr || own->form->count != other->form->count) return 1;
  const double norm = (*other)[dump::Statistic::kNorm].value_or(0);
  return std::fabs((*own)[dump::Statistic::kNorm].value_or(0) - norm) <= kCloseNorms * norm ? 4 : 3;
}

class ApiAligner {
 public:
  ApiAligner(const ModuleTree& target, const ModuleTree& golden, bool ignores_families, Partners& partners)
      : target_(target), golden_(golden), ignores_families_(ignores_families), partners_(partners) {}

  void align(NodeId parent, NodeId golden_parent) {
    Candidates calls{apis_in(target_, parent), apis_in(golden_, golden_parent)};
    if (std::ranges::equal(calls.targets, calls.goldens, {}, [&](NodeId id) { return partners_[id]; }))
      return;
    leave_out_renamed(calls);
    for (const NodeId id : calls.targets) partners_[id] = kNoNode;
    // A function that both sides call equally often has no extra call, wherever its calls stand.
    for (const auto& [function, group] : by_function(calls)) {
      if (group.targets.size() == group.goldens.size()) pair_in_order(group);
    }
    for (const auto& [anchor, gap] : gaps_between_pairs(calls)) fill(gap);
  }

 private:
  std::string function_of(const Node& api) const {
    return without_rank_mark(ignores_families_ ? api.parts.class_name : api.parts.stem) +
           static_cast<char>(api.parts.pass);
  }

  /// A rule of the user's mapping has paired these.
  void leave_out_renamed(Candidates& calls) const {
    std::unordered_set<NodeId> taken;
    std::erase_if(calls.targets, [&](NodeId id) {
      const bool is_renamed =
          partners_[id] != kNoNode && function_of(target_[id]) != function_of(golden_[partners_[id]]);
      if (is_renamed) taken.insert(partners_[id]);
      return is_renamed;
    });
    std::erase_if(calls.goldens, [&](NodeId id) { return taken.contains(id); });
  }

  std::unordered_map<std::string, Candidates> by_function(const Candidates& calls) const {
    std::unordered_map<std::string, Candidates> groups;
    for (const NodeId id : calls.targets) groups[function_of(target_[id])].targets.push_back(id);
    for (const NodeId id : calls.goldens) groups[function_of(golden_[id])].goldens.push_back(id);
    return groups;
  }

  void pair_in_order(const Candidates& calls) {
    for (std::size_t k = 0; k < std::min(calls.targets.size(), calls.goldens.size()); ++k)
      partners_[calls.targets[k]] = calls.goldens[k];
  }

  /// Groups the unpaired calls by the golden of the last pair before them. A short list is one gap, since its
  /// few pairs may have moved.
  std::map<NodeId, Candidates> gaps_between_pairs(const Candidates& calls) const {
    const bool is_short = calls.targets.size() * calls.goldens.size() <= kMaxScoredPairs;
    std::map<NodeId, Candidates> gaps;
    std::unordered_set<NodeId> paired;
    NodeId anchor = kNoNode;
    for (const NodeId id : calls.targets) {
      if (partners_[id] == kNoNode) {
        gaps[anchor].targets.push_back(id);
      } else {
        paired.insert(partners_[id]);
        if (!is_short) anchor = partners_[id];
      }
    }
    anchor = kNoNode;
    for (const NodeId id : calls.goldens) {
      if (!paired.contains(id)) {
        gaps[anchor].goldens.push_back(id);
      } else if (!is_short) {
        anchor = id;
      }
    }
    return gaps;
  }

  void fill(const Candidates& gap) {
    for (const auto& [function, group] : by_function(gap)) {
      if (group.targets.size() * group.goldens.size() > kMaxScoredPairs) {
        pair_in_order(group);
      } else {
        pair_by_likeness(group);
      }
    }
  }

  void pair_by_likeness(const Candidates& calls) {
    Assignment assignment(calls.targets.size(), calls.goldens.size());
    assignment.fill([&](std::size_t row, std::size_t column) {
      return likeness(target_[calls.targets[row]], golden_[calls.goldens[column]]);
    });
    for (const Assignment::Match& match : assignment.matches_in_order(0))
      partners_[calls.targets[match.row]] = calls.goldens[match.column];
  }

  const ModuleTree& target_;
  const ModuleTree& golden_;
  bool ignores_families_;
  Partners& partners_;
};

}  // namespace

void align_apis(const ModuleTree& target, const ModuleTree& golden, bool ignores_families,
                Partners& partners) {
  // If only one side tells which module called an API, only the names can pair them.
  if (target.source.has_construct != golden.source.has_construct ||
      target.has_modules() != golden.has_modules())
    return;
  ApiAligner aligner(target, golden, ignores_families, partners);
  aligner.align(kNoNode, kNoNode);
  for (NodeId id = 0; id < target.size(); ++id) {
    const Node& node = target[id];
    if (node.kind == NodeKind::kModule && partners[id] != kNoNode && node.joined_into == kNoNode &&
        !node.children.empty())
      aligner.align(id, partners[id]);
  }
}

}  // namespace ascendtool::mapping
