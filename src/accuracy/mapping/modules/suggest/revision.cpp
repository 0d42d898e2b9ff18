#include "accuracy/mapping/modules/suggest/revision.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <random>
#include <utility>

#include "accuracy/mapping/modules/suggest/contest.h"

namespace ascendtool::mapping {
namespace {

using Positions = std::vector<std::size_t>;

/// Modules of both sides that may be paired only with each other.
struct ModuleGroup {
  Positions targets;
  Positions goldens;
};

constexpr std::size_t kAlone = SIZE_MAX;

/// One model, and the position of each module's partner.
struct PairedModel {
  explicit PairedModel(const Outline& modules) : outline(modules), partners(modules.size(), kAlone) {}

  std::size_t first_inside(std::size_t position) const { return position + 1 - outline[position].size; }
  bool is_alone(std::size_t position) const { return partners[position] == kAlone; }
  std::span<const std::size_t> partners_inside(std::size_t position) const {
    return std::span(partners).first(position).subspan(first_inside(position));
  }
  std::ptrdiff_t pairs_inside(std::size_t position) const {
    return std::ranges::count_if(partners_inside(position),
                                 [](std::size_t other) { return other != kAlone; });
  }

  const Outline& outline;
  Positions partners;
};

/// How well two classes go together in the whole model, from 0 to 1.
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
  Reviser(const Outline& target, const Outline& golden, const Comparable& comparable)
      : target_(target), golden_(golden), comparable_(comparable) {}

  std::vector<ModulePair> revise(const std::vector<ModulePair>& draft) && {
    keep_innermost(draft);
    for (const auto& [neighbours, gap] : gaps()) fill(gap);
    pair_wrappers(containers_by_content());
    // These fall short of a container that holds exactly the same, so they only get what is left.
    for (const ModulePair& pair : draft) {
      if (target_.is_alone(pair.target) && golden_.is_alone(pair.golden) && are_nearly_one(pair)) keep(pair);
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

  Contest weigh_all(const ModuleGroup& group) const {
    const Frame models{target_.outline.back(), golden_.outline.back()};
    Contest contest(group.targets.size(), group.goldens.size());
    contest.fill([&](std::size_t row, std::size_t column) {
      return weigh(target_.outline[group.targets[row]], golden_.outline[group.goldens[column]], models,
                   comparable_)
          .total();
    });
    return contest;
  }

  /// The unpaired leaves, by the pairs that run just before and after them.
  std::map<std::pair<std::size_t, std::size_t>, ModuleGroup> gaps() const {
    std::map<std::pair<std::size_t, std::size_t>, ModuleGroup> found;
    for (const auto& [side, members] :
         {std::pair(&target_, &ModuleGroup::targets), {&golden_, &ModuleGroup::goldens}}) {
      std::size_t before = kAlone;
      Positions leaves;
      for (std::size_t i = 0; i + 1 < side->outline.size(); ++i) {
        if (side->is_alone(i)) {
          if (side->outline[i].is_leaf()) leaves.push_back(i);
          continue;
        }
        std::erase_if(leaves, [&](std::size_t leaf) { return leaf >= side->first_inside(i); });
        const std::size_t after = side == &target_ ? i : side->partners[i];
        if (!leaves.empty()) found[{before, after}].*members = std::exchange(leaves, {});
        before = after;
      }
      found[{before, kAlone}].*members = std::move(leaves);
    }
    return found;
  }

  void fill(const ModuleGroup& gap) {
    // In a longer gap, having the same neighbours says little.
    constexpr std::size_t kLongestGap = 8;
    if (std::max(gap.targets.size(), gap.goldens.size()) > kLongestGap) return;
    for (const Contest::Winner& winner : weigh_all(gap).winners_in_order(kFirmPoints))
      keep({gap.targets[winner.row], gap.goldens[winner.column]});
  }

  /// Each group holds the same pairs, so on each side its members wrap one another.
  std::vector<ModuleGroup> containers_by_content() const {
    // A set of pairs is known by the sum of a random number for each.
    std::mt19937_64 random(target_.outline.size());
    std::vector<std::uint64_t> marks(target_.outline.size());
    std::ranges::generate(marks, std::ref(random));
    std::map<std::uint64_t, ModuleGroup> by_sum;
    for (const auto& [side, members] :
         {std::pair(&target_, &ModuleGroup::targets), {&golden_, &ModuleGroup::goldens}}) {
      std::vector<std::uint64_t> sum_before{0};
      for (std::size_t i = 0; i + 1 < side->outline.size(); ++i) {
        const std::uint64_t inside = sum_before[i] - sum_before[side->first_inside(i)];
        if (inside != 0 && side->is_alone(i)) (by_sum[inside].*members).push_back(i);
        sum_before.push_back(sum_before[i] +
                             (side->is_alone(i) ? 0 : marks[side == &target_ ? i : side->partners[i]]));
      }
    }
    std::vector<ModuleGroup> groups;
    for (auto& [sum, group] : by_sum) {
      if (!group.targets.empty() && !group.goldens.empty()) groups.push_back(std::move(group));
    }
    return groups;
  }

  /// Where the evidence cannot tell wrappers apart, the classes that go together elsewhere decide. One rule
  /// then serves all their instances.
  void pair_wrappers(const std::vector<ModuleGroup>& groups) {
    std::vector<Contest> contests;
    ClassAffinity affinity;
    for (const ModuleGroup& group : groups) {
      const Contest& contest = contests.emplace_back(weigh_all(group));
      const double best = contest.best();
      for (std::size_t row = 0; row < group.targets.size(); ++row) {
        for (std::size_t column = 0; column < group.goldens.size(); ++column) {
          affinity.vote(target_.outline[group.targets[row]], golden_.outline[group.goldens[column]],
                        std::exp(std::max(contest.at(row, column) - best, -kMostShortfall)));
        }
      }
    }
    for (std::size_t i = 0; i < groups.size(); ++i) pair_wrappers(groups[i], contests[i], affinity);
  }

  void pair_wrappers(const ModuleGroup& group, Contest& contest, const ClassAffinity& affinity) {
    constexpr double kAffinityWeight = 6;
    // Several pairs in common outweigh a difference in the rest, such as experts that were not called.
    constexpr std::ptrdiff_t kMostCredit = 6;
    const auto credit =
        static_cast<double>(std::min(2 * (target_.pairs_inside(group.targets.front()) - 1), kMostCredit));
    const double best = contest.best();
    contest.fill([&](std::size_t row, std::size_t column) {
      const double points = contest.at(row, column);
      const double usual =
          affinity.of(target_.outline[group.targets[row]], golden_.outline[group.goldens[column]]);
      return points + credit > 0 ? kAffinityWeight * usual + std::max(points - best, -kMostShortfall) : 0;
    });
    for (const Contest::Winner& winner : contest.winners_in_order(0)) {
      const std::pair positions(group.targets[winner.row], group.goldens[winner.column]);
      keep({positions.first, positions.second, doubts_[positions]});
    }
  }

  /// Such as two decoders of which only one has the final norm.
  bool are_nearly_one(const ModulePair& pair) const {
    constexpr double kLeastShare = 0.8;
    const auto common = std::ranges::count_if(target_.partners_inside(pair.target), [&](std::size_t partner) {
      return partner >= golden_.first_inside(pair.golden) && partner < pair.golden;
    });
    const auto all = target_.pairs_inside(pair.target) + golden_.pairs_inside(pair.golden) - common;
    return static_cast<double>(common) >= kLeastShare * static_cast<double>(all);
  }

  /// Of a pair of wrappers against the best pair of their group.
  static constexpr double kMostShortfall = 4;

  PairedModel target_;
  PairedModel golden_;
  Comparable comparable_;
  std::vector<ModulePair> pairs_;
  std::map<std::pair<std::size_t, std::size_t>, std::string> doubts_;  // of the draft's containers
};

}  // namespace

std::vector<ModulePair> revise(const Outline& target, const Outline& golden,
                               const std::vector<ModulePair>& pairs, const Comparable& comparable) {
  return Reviser(target, golden, comparable).revise(pairs);
}

}  // namespace ascendtool::mapping
