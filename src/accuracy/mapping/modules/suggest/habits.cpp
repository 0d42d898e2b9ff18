#include "accuracy/mapping/modules/suggest/habits.h"

#include <algorithm>
#include <map>

namespace ascendtool::mapping {
namespace {

/// What a habit is worth: less than values that agree closely.
constexpr double kHabitPoints = 3;

/// The pairs among the leaves of one module and its partner, by the target's name.
using Siblings = std::map<std::string_view, ModulePair*>;
using Names = std::vector<std::string_view>;

class Habits {
 public:
  Habits(const Outline& target, const Outline& golden, const Comparable& comparable)
      : target_(target), golden_(golden), comparable_(comparable) {}

  void follow(std::vector<ModulePair>& pairs) const {
    std::map<std::pair<Names, Names>, std::vector<Siblings>> kinds;  // by the names on each side
    for (auto& [parents, siblings] : by_parents(pairs)) {
      Names targets;
      for (const auto& [name, pair] : siblings) targets.push_back(name);
      Names goldens = partner_names(siblings);
      std::ranges::sort(goldens);
      kinds[{targets, goldens}].push_back(std::move(siblings));
    }
    for (const auto& [names, instances] : kinds) follow_majority(instances);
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

  void follow_majority(const std::vector<Siblings>& instances) const {
    std::map<Names, std::size_t> votes;
    for (const Siblings& siblings : instances) ++votes[partner_names(siblings)];
    const auto& [habit, count] =
        *std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; });
    if (3 * count < 2 * instances.size()) return;
    for (const Siblings& siblings : instances) adopt(habit, siblings);
  }

  void adopt(const Names& habit, const Siblings& siblings) const {
    std::map<std::string_view, std::size_t> goldens;  // positions by name
    for (const auto& [name, pair] : siblings)
      goldens[dump::last_field(golden_[pair->golden].path)] = pair->golden;
    std::vector<std::pair<ModulePair*, std::size_t>> changes;
    double gain = 0;
    auto usual_name = habit.begin();
    for (const auto& [name, pair] : siblings) {
      const std::size_t usual = goldens.at(*usual_name++);
      if (usual == pair->golden) continue;
      changes.emplace_back(pair, usual);
      gain += kHabitPoints + points(pair->target, usual) - points(pair->target, pair->golden);
    }
    if (gain <= 0) return;
    for (const auto& [pair, usual] : changes) *pair = {pair->target, usual};
  }

  double points(std::size_t target, std::size_t golden) const {
    return weigh(target_[target], golden_[golden], {target_.back(), golden_.back()}, comparable_).total();
  }

  const Outline& target_;
  const Outline& golden_;
  Comparable comparable_;
};

}  // namespace

void follow_habits(const Outline& target, const Outline& golden, const Comparable& comparable,
                   std::vector<ModulePair>& pairs) {
  Habits(target, golden, comparable).follow(pairs);
}

}  // namespace ascendtool::mapping
