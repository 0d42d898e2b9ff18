#include "accuracy/mapping/modules/suggest/majority_vote.h"

#include <algorithm>
#include <map>

namespace ascendtool::mapping {
namespace {

/// Following the majority scores less than values that agree closely.
constexpr double kMajorityScore = 3;

/// Holds the pairs among the leaves of one module and its partner, by the target's name.
using Siblings = std::map<std::string_view, ModulePair*>;
using Names = std::vector<std::string_view>;

class MajorityVote {
 public:
  MajorityVote(const Outline& target, const Outline& golden, const UsableEvidence& usable)
      : target_(target), golden_(golden), usable_(usable) {}

  void apply(std::vector<ModulePair>& pairs) const {
    std::map<std::pair<Names, Names>, std::vector<Siblings>> kinds;  // by the names on each side
    for (auto& [parents, siblings] : by_parents(pairs)) {
      Names targets;
      for (const auto& [name, pair] : siblings) targets.push_back(name);
      Names goldens = partner_names(siblings);
      std::ranges::sort(goldens);
      kinds[{targets, goldens}].push_back(std::move(siblings));
    }
    for (const auto& [names, instances] : kinds) apply_to(instances);
  }

 private:
  std::map<std::pair<std::string_view, std::string_view>, Siblings> by_parents(
      std::vector<ModulePair>& pairs) const {
    std::map<std::pair<std::string_view, std::string_view>, Siblings> found;
    for (ModulePair& pair : pairs) {
      const Module& target = target_[pair.target];
      const Module& golden = golden_[pair.golden];
      if (!target.is_leaf() || !golden.is_leaf()) continue;
      found[{dump::without_last_fields(target.path, 1), dump::without_last_fields(golden.path, 1)}]
           [dump::last_field(target.path)] = &pair;
    }
    return found;
  }

  Names partner_names(const Siblings& siblings) const {
    Names names;
    for (const auto& [name, pair] : siblings) names.push_back(dump::last_field(golden_[pair->golden].path));
    return names;
  }

  void apply_to(const std::vector<Siblings>& instances) const {
    std::map<Names, std::size_t> votes;
    for (const Siblings& siblings : instances) ++votes[partner_names(siblings)];
    const auto& [majority, count] =
        *std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; });
    if (3 * count < 2 * instances.size()) return;
    for (const Siblings& siblings : instances) change_pairs(majority, siblings);
  }

  void change_pairs(const Names& majority, const Siblings& siblings) const {
    std::map<std::string_view, std::size_t> goldens;  // positions by name
    for (const auto& [name, pair] : siblings)
      goldens[dump::last_field(golden_[pair->golden].path)] = pair->golden;
    std::vector<std::pair<ModulePair*, std::size_t>> changes;
    double gain = 0;
    auto usual_name = majority.begin();
    for (const auto& [name, pair] : siblings) {
      const std::size_t usual = goldens.at(*usual_name++);
      if (usual == pair->golden) continue;
      changes.emplace_back(pair, usual);
      gain += kMajorityScore + score(pair->target, usual) - score(pair->target, pair->golden);
    }
    if (gain <= 0) return;
    for (const auto& [pair, usual] : changes) *pair = {pair->target, usual};
  }

  double score(std::size_t target, std::size_t golden) const {
    return score_pair(target_[target], golden_[golden], {target_.back(), golden_.back()}, usable_).total();
  }

  const Outline& target_;
  const Outline& golden_;
  UsableEvidence usable_;
};

}  // namespace

void apply_majority_vote(const Outline& target, const Outline& golden, const UsableEvidence& usable,
                         std::vector<ModulePair>& pairs) {
  MajorityVote(target, golden, usable).apply(pairs);
}

}  // namespace ascendtool::mapping
