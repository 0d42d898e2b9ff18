#include "accuracy/mapping/modules/suggest/revision.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <random>
#include <utility>

#include "accuracy/mapping/modules/suggest/assignment.h"

namespace ascendtool::mapping {
namespace {

using Positions = std::vector<std::size_t>;

/// The target and golden modules of a group may be paired only with each other.
struct ModuleGroup {
  Positions targets;
  Positions goldens;
};

constexpr std::size_t kUnpaired = SIZE_MAX;

/// Holds one model, and the position of each module's partner.
struct PairedModel {
  explicit PairedModel(const Outline& modules) : outline(modules), partners(modules.size(), kUnpaired) {}

  std::size_t first_inside(std::size_t position) const { return position + 1 - outline[position].size; }
  bool is_unpaired(std::size_t position) const { return partners[position] == kUnpaired; }
  std::span<const std::size_t> partners_inside(std::size_t position) const {
    return std::span(partners).first(position).subspan(first_inside(position));
  }
  std::ptrdiff_t pairs_inside(std::size_t position) const {
    return std::ranges::count_if(partners_inside(position),
                                 [](std::size_t other) { return other != kUnpaired; });
  }

  const Outline& outline;
  Positions partners;
};

/// Measures how well two classes match across the whole model, from 0 to 1.
class ClassAffinity {
 public:
  void vote(const Module& target, const Module& golden, double weight) {
    const double votes = votes_[{target.class_name, golden.class_name}] += weight;
    for (double* most : {&most_by_target_[target.class_name], &most_by_golden_[golden.class_name]})
      *most = std::max(*most, votes);
  }

  double of(const Module& target, const Module& golden) const {
    return votes_.at({target.class_name, golden.class_name}) /
           std::max(most_by_target_.at(target.class_name), most_by_golden_.at(golden.class_name));
  }

 private:
  std::map<std::pair<std::string_view, std::string_view>, double> votes_;
  std::map<std::string_view, double> most_by_target_;
  std::map<std::string_view, double> most_by_golden_;
};

class Reviser {
 public:
  Reviser(const Outline& target, const Outline& golden, const UsableEvidence& usable)
      : target_(target), golden_(golden), usable_(usable) {}

  std::vector<ModulePair> revise(const std::vector<ModulePair>& draft) && {
    keep_innermost(draft);
    for (const auto& [neighbours, gap] : gaps()) fill(gap);
    pair_wrappers(containers_by_content());
    // Containers with exactly the same contents are better matches, so these pairs may use only the remaining
    // modules.
    for (const ModulePair& pair : draft) {
      if (target_.is_unpaired(pair.target) && golden_.is_unpaired(pair.golden) &&
          have_nearly_same_contents(pair))
        keep(pair);
    }
    return std::move(pairs_);
  }

 private:
  void keep(ModulePair pair) {
    target_.partners[pair.target] = pair.golden;
    golden_.partners[pair.golden] = pair.target;
    pairs_.push_back(std::move(pair));
  }

  void keep_innermost(const std::vector<ModulePair>& draft) {
    PairedModel target = target_;
    PairedModel golden = golden_;
    for (const ModulePair& pair : draft) {
      target.partners[pair.target] = pair.golden;
      golden.partners[pair.golden] = pair.target;
    }
    for (const ModulePair& pair : draft) {
      if (target.pairs_inside(pair.target) == 0 && golden.pairs_inside(pair.golden) == 0) {
        keep(pair);
      } else if (!pair.doubt.empty()) {
        doubts_[{pair.target, pair.golden}] = pair.doubt;
      }
    }
  }

  Assignment score_all(const ModuleGroup& group) const {
    const Parents models{target_.outline.back(), golden_.outline.back()};
    Assignment assignment(group.targets.size(), group.goldens.size());
    assignment.fill([&](std::size_t row, std::size_t column) {
      return score_pair(target_.outline[group.targets[row]], golden_.outline[group.goldens[column]], models,
                        usable_)
          .total();
    });
    return assignment;
  }

  /// Groups the unpaired leaves by the pairs that run just before and after them.
  std::map<std::pair<std::size_t, std::size_t>, ModuleGroup> gaps() const {
    std::map<std::pair<std::size_t, std::size_t>, ModuleGroup> found;
    for (const auto& [side, members] :
         {std::pair(&target_, &ModuleGroup::targets), {&golden_, &ModuleGroup::goldens}}) {
      std::size_t before = kUnpaired;
      Positions leaves;
      for (std::size_t i = 0; i + 1 < side->outline.size(); ++i) {
        if (side->is_unpaired(i)) {
          if (side->outline[i].is_leaf()) leaves.push_back(i);
          continue;
        }
        std::erase_if(leaves, [&](std::size_t leaf) { return leaf >= side->first_inside(i); });
        const std::size_t after = side == &target_ ? i : side->partners[i];
        if (!leaves.empty()) found[{before, after}].*members = std::exchange(leaves, {});
        before = after;
      }
      found[{before, kUnpaired}].*members = std::move(leaves);
    }
    return found;
  }

  void fill(const ModuleGroup& gap) {
    // In a longer gap, having the same neighbours is weak evidence.
    constexpr std::size_t kMaxGap = 8;
    if (std::max(gap.targets.size(), gap.goldens.size()) > kMaxGap) return;
    for (const Assignment::Match& match : score_all(gap).matches_in_order(kConfidentScore))
      keep({gap.targets[match.row], gap.goldens[match.column]});
  }

  /// All members of a group contain the same pairs, so on each side they wrap one another.
  std::vector<ModuleGroup> containers_by_content() const {
    // Each pair gets a random number, and their sum identifies a set of pairs.
    std::mt19937_64 random(target_.outline.size());
    std::vector<std::uint64_t> marks(target_.outline.size());
    std::ranges::generate(marks, std::ref(random));
    std::map<std::uint64_t, ModuleGroup> by_sum;
    for (const auto& [side, members] :
         {std::pair(&target_, &ModuleGroup::targets), {&golden_, &ModuleGroup::goldens}}) {
      std::vector<std::uint64_t> sum_before{0};
      for (std::size_t i = 0; i + 1 < side->outline.size(); ++i) {
        const std::uint64_t inside = sum_before[i] - sum_before[side->first_inside(i)];
        if (inside != 0 && side->is_unpaired(i)) (by_sum[inside].*members).push_back(i);
        sum_before.push_back(sum_before[i] +
                             (side->is_unpaired(i) ? 0 : marks[side == &target_ ? i : side->partners[i]]));
      }
    }
    std::vector<ModuleGroup> groups;
    for (auto& [sum, group] : by_sum) {
      if (!group.targets.empty() && !group.goldens.empty()) groups.push_back(std::move(group));
    }
    return groups;
  }

  /// If the evidence cannot distinguish wrappers, we prefer the classes that match elsewhere. One rule then
  /// covers all their instances.
  void pair_wrappers(const std::vector<ModuleGroup>& groups) {
    std::vector<Assignment> assignments;
    ClassAffinity affinity;
    for (const ModuleGroup& group : groups) {
      const Assignment& assignment = assignments.emplace_back(score_all(group));
      const double best = assignment.best();
      for (std::size_t row = 0; row < group.targets.size(); ++row) {
        for (std::size_t column = 0; column < group.goldens.size(); ++column) {
          affinity.vote(target_.outline[group.targets[row]], golden_.outline[group.goldens[column]],
                        std::exp(std::max(assignment.at(row, column) - best, -kMaxPenalty)));
        }
      }
    }
    for (std::size_t i = 0; i < groups.size(); ++i) pair_wrappers(groups[i], assignments[i], affinity);
  }

  void pair_wrappers(const ModuleGroup& group, Assignment& assignment, const ClassAffinity& affinity) {
    constexpr double kAffinityWeight = 6;
    // Several pairs in common outweigh a difference in the rest, such as experts that were not called.
    constexpr std::ptrdiff_t kMaxCredit = 6;
    const auto credit =
        static_cast<double>(std::min(2 * (target_.pairs_inside(group.targets.front()) - 1), kMaxCredit));
    const double best = assignment.best();
    assignment.fill([&](std::size_t row, std::size_t column) {
      const double score = assignment.at(row, column);
      const double usual =
          affinity.of(target_.outline[group.targets[row]], golden_.outline[group.goldens[column]]);
      const bool is_possible =
          !usable_.embeddings || target_.outline[group.targets[row]].has_embedding ==
                                     golden_.outline[group.goldens[column]].has_embedding;
      return is_possible && score + credit > 0
                 ? kAffinityWeight * usual + std::max(score - best, -kMaxPenalty)
                 : 0;
    });
    for (const Assignment::Match& match : assignment.matches_in_order(0)) {
      const std::pair positions(group.targets[match.row], group.goldens[match.column]);
      keep({positions.first, positions.second, doubts_[positions]});
    }
  }

  /// An example is two decoders of which only one contains the final norm.
  bool have_nearly_same_contents(const ModulePair& pair) const {
    constexpr double kMinOverlap = 0.8;
    const auto common = std::ranges::count_if(target_.partners_inside(pair.target), [&](std::size_t partner) {
      return partner >= golden_.first_inside(pair.golden) && partner < pair.golden;
    });
    const auto all = target_.pairs_inside(pair.target) + golden_.pairs_inside(pair.golden) - common;
    return static_cast<double>(common) >= kMinOverlap * static_cast<double>(all);
  }

  /// A pair of wrappers loses at most this much for scoring less than the best pair of its group.
  static constexpr double kMaxPenalty = 4;

  PairedModel target_;
  PairedModel golden_;
  UsableEvidence usable_;
  std::vector<ModulePair> pairs_;
  // These are the doubts about the draft's containers.
  std::map<std::pair<std::size_t, std::size_t>, std::string> doubts_;
};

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

std::vector<ModulePair> revise(const Outline& target, const Outline& golden,
                               const std::vector<ModulePair>& pairs, const UsableEvidence& usable) {
  return Reviser(target, golden, usable).revise(pairs);
}

void apply_majority_vote(const Outline& target, const Outline& golden, const UsableEvidence& usable,
                         std::vector<ModulePair>& pairs) {
  MajorityVote(target, golden, usable).apply(pairs);
}

}  // namespace ascendtool::mapping
