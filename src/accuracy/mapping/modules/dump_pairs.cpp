#include "accuracy/mapping/modules/dump_pairs.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/error.h"
#include "base/io/folder.h"
#include "base/text/text.h"

namespace ascendtool::mapping {
namespace {

using dump::DumpLocation;
using Dumps = std::vector<DumpLocation>;
using Number = std::optional<std::uint64_t>;

constexpr std::size_t kNamesShown = 4;

void add_unknown(std::string_view option, const std::vector<std::uint64_t>& wanted,
                 Number DumpLocation::* kind, const Dumps& left, DumpPlan& plan, Job& job) {
  for (const std::uint64_t number : wanted) {
    if (std::ranges::count(left, Number(number), kind) > 0) continue;
    const std::string name = fmt::format("{} {}", option, number);
    job.warn(name + ": there is no such folder");
    // If the user's path lies inside a step or a rank, no folder below it has such a number.
    if (left.empty() || left.front().*kind)
      plan.gaps.push_back({GapKind::kUnpaired, "there is no folder for " + name});
  }
}

std::pair<Dumps, Dumps> find_and_filter(const MatchRequest& request, DumpPlan& plan, Job& job) {
  Dumps targets = dump::find_framework_dumps(request.target_path);
  Dumps goldens = request.has_golden() ? dump::find_framework_dumps(request.golden_path) : Dumps();
  for (Dumps* dumps : {&targets, &goldens}) {
    std::erase_if(*dumps, [&](const DumpLocation& dump) { return !request.selects(dump.step, dump.rank); });
  }
  Dumps left = targets;
  left.insert(left.end(), goldens.begin(), goldens.end());
  add_unknown("--step", request.steps, &DumpLocation::step, left, plan, job);
  add_unknown("--rank", request.ranks, &DumpLocation::rank, left, plan, job);
  if (targets.empty() || (goldens.empty() && request.has_golden())) {
    throw FileError(targets.empty() ? request.target_path : request.golden_path,
                    "--step and --rank leave none of its dumps");
  }
  return {targets, goldens};
}

/// Two sides are compared if they share the step, and also the rank or the number of the data-parallel group.
using Key = std::pair<Number, Number>;
using PlannedSides = std::map<Key, PlannedSide>;

PlannedSides single_sides(const Dumps& dumps) {
  PlannedSides sides;
  for (const DumpLocation& dump : dumps) sides[{dump.step, dump.rank}].stages = {{dump}};
  return sides;
}

PlannedSides merged_sides(const Dumps& dumps, const Parallelism& parallelism, const std::string& path) {
  const std::vector<Replica> replicas = replicas_of(parallelism);
  std::map<Number, Dumps> steps;
  for (const DumpLocation& dump : dumps) steps[dump.step].push_back(dump);
  PlannedSides sides;
  for (const auto& [step, ranks] : steps) {
    if (ranks.size() != parallelism.rank_count) {
      fail_file(path, "has {}{}, but --rank_size is {}", count_of(ranks.size(), "rank"),
                step ? fmt::format(" in step {}", *step) : "", parallelism.rank_count);
    }
    for (std::size_t replica = 0; replica < replicas.size(); ++replica) {
      PlannedSide& side = sides[{step, replica}] = {.parallelism = parallelism};
      for (const std::vector<std::size_t>& shards : replicas[replica]) {
        Dumps& stage = side.stages.emplace_back();
        for (const std::size_t rank : shards) stage.push_back(ranks[rank]);
      }
    }
  }
  return sides;
}

void check_groups_agree(const std::vector<Parallelism>& parallelism) {
  if (parallelism.size() < 2) return;
  const std::size_t target = replicas_of(parallelism.front()).size();
  const std::size_t golden = replicas_of(parallelism.back()).size();
  if (target != golden) {
    fail("--rank_size, --tp and --pp give the target {} and the golden {}; both need the same number",
         count_of(target, "data-parallel group"), golden);
  }
}

std::string name_of(const PlannedSide& side) {
  return side.first().rank ? parent_of(side.first().path) : side.first().path;
}

std::string names_of(const PlannedSides& sides) {
  std::vector<std::string> names;
  for (const auto& [key, side] : sides) names.push_back(name_of(side));
  return list_first(names, kNamesShown);
}

/// Says what kind of folder the user gave.
enum class Level : std::uint8_t { kRank, kStep, kRun };

Level level_of(const DumpLocation& dump) {
  return dump.step ? Level::kRun : dump.rank ? Level::kStep : Level::kRank;
}

std::string_view level_name(Level level) {
  return level == Level::kRun ? "a run" : level == Level::kStep ? "a step" : "one dump";
}

/// Returns the dump whose path ends most like the other's. If any has the same step and rank, it is that one.
const DumpLocation& most_like(const DumpLocation& other, const PlannedSides& sides) {
  const std::string other_path = absolute_path(other.path);
  const auto common_end = [&](const auto& entry) {
    const std::string& own = entry.second.first().path;
    return std::mismatch(own.rbegin(), own.rend(), other_path.rbegin(), other_path.rend()).first -
           own.rbegin();
  };
  return std::ranges::max_element(sides, {}, common_end)->second.first();
}

[[noreturn]] void fail_unpaired(const PlannedSides& targets, const PlannedSides& goldens,
                                const MatchRequest& request) {
  const DumpLocation& target = most_like(goldens.begin()->second.first(), targets);
  const DumpLocation& golden = most_like(target, goldens);
  const bool pairs_steps = target.rank && target.rank == golden.rank;
  const auto to_pass = [&](const DumpLocation& dump, const std::string& given) {
    if (level_of(dump) == (pairs_steps ? Level::kStep : Level::kRank)) return given;
    return pairs_steps ? parent_of(parent_of(dump.path)) : parent_of(dump.path);
  };
  const std::string options = fmt::format("-tp {} -gp {}", to_pass(target, request.target_path),
                                          to_pass(golden, request.golden_path));
  if (level_of(target) != level_of(golden)) {
    fail("{} is {}, but {} is {}; pass both at the same level, such as {}", request.target_path,
         level_name(level_of(target)), request.golden_path, level_name(level_of(golden)), options);
  }
  fail(
      "no dump has a partner of the same step and rank: the target has {}, and the golden {}; to compare "
      "them all the same, pass {}",
      names_of(targets), names_of(goldens), options);
}

bool is_empty_side(const PlannedSide& side) {
  return std::ranges::all_of(side.stages, [](const Dumps& stage) {
    return std::ranges::all_of(stage, dump::is_empty_dump, &DumpLocation::path);
  });
}

void pair_sides(const PlannedSides& targets, const PlannedSides& goldens, const MatchRequest& request,
                DumpPlan& plan, Job& job) {
  for (const auto& [key, side] : targets) {
    if (goldens.contains(key)) plan.pairs.push_back({side, goldens.at(key)});
  }
  if (plan.pairs.empty()) fail_unpaired(targets, goldens, request);
  for (const auto& [own, other] : {std::pair(&targets, &goldens), std::pair(&goldens, &targets)}) {
    std::vector<std::string> alone;
    for (const auto& [key, side] : *own) {
      if (other->contains(key)) continue;
      job.warn(name_of(side) + ": no partner");
      if (!is_empty_side(side)) alone.push_back(name_of(side));
    }
    if (alone.empty()) continue;
    plan.gaps.push_back({GapKind::kUnpaired,
                         fmt::format("the {} has no partner for {}", own == &targets ? "golden" : "target",
                                     list_first(alone, kNamesShown))});
  }
}

/// A server opens the next step when a request ends, so its dump ends with a step in which no rank has a
/// call.
void skip_empty_steps(std::vector<DumpPair>& pairs, Job& job) {
  std::set<Number> used_steps;
  for (const DumpPair& pair : pairs) {
    const Number step = pair.target.first().step;
    if (!used_steps.contains(step) && !(is_empty_side(pair.target) && is_empty_side(pair.golden)))
      used_steps.insert(step);
  }
  if (used_steps.empty()) return;
  std::vector<std::string> skipped;
  std::erase_if(pairs, [&](const DumpPair& pair) {
    if (used_steps.contains(pair.target.first().step)) return false;
    skipped.push_back(name_of(pair.target));
    return true;
  });
  if (!skipped.empty())
    job.inform(
        fmt::format("skipping {}, in which no side recorded a call", list_first(skipped, kNamesShown)));
}

/// A rank that died on both sides, or in a run without a golden, shows in that other steps have it.
void add_ranks_that_stop(DumpPlan& plan) {
  std::map<Number, std::set<Number>> ranks_by_step;
  std::set<Number> ranks;
  for (const DumpPair& pair : plan.pairs) {
    ranks_by_step[pair.target.first().step].insert(pair.target.first().rank);
    ranks.insert(pair.target.first().rank);
  }
  std::vector<std::string> absent;
  for (const auto& [step, own] : ranks_by_step) {
    for (const Number rank : ranks) {
      if (!own.contains(rank))
        absent.push_back(fmt::format("step{}/rank{}", step.value_or(0), rank.value_or(0)));
    }
  }
  if (!absent.empty())
    plan.gaps.push_back({GapKind::kUnpaired, "there is no dump of " + list_first(absent, kNamesShown)});
}

std::vector<RankTree> load_stage(const Dumps& shards, std::vector<std::string>& warnings, Workers& workers) {
  std::vector<std::vector<std::string>> own_warnings(shards.size());
  std::vector<RankTree> trees = workers.map(shards.size(), [&](std::size_t i) {
    dump::FrameworkDump dump = dump::read_framework_dump(shards[i].path, "");
    if (dump.mode != dump::DumpMode::kStatistics) {
      fail_file(dump.path, "is a dump of the mode {}; --rank_size merges statistics only",
                dump::mode_name(dump.mode));
    }
    return RankTree{shards[i].rank.value_or(0), build_tree(std::move(dump), own_warnings[i])};
  });
  for (const std::vector<std::string>& own : own_warnings)
    warnings.insert(warnings.end(), own.begin(), own.end());
  merge_shards(trees);
  return trees;
}

ModuleTree load_side(const PlannedSide& side, const std::string& stack_path,
                     std::vector<std::string>& warnings, Workers& workers) {
  if (side.stages.empty()) return {};
  if (!side.parallelism)
    return build_tree(dump::read_framework_dump(side.first().path, stack_path), warnings);
  std::vector<std::vector<RankTree>> stages;
  stages.reserve(side.stages.size());
  for (const Dumps& shards : side.stages) stages.push_back(load_stage(shards, warnings, workers));
  return merge_stages(stages, side.parallelism->virtual_pipeline);
}

}  // namespace

DumpPlan plan_dump_pairs(const MatchRequest& request, Job& job) {
  check_groups_agree(request.parallelism);
  DumpPlan plan;
  const auto [target_dumps, golden_dumps] = find_and_filter(request, plan, job);
  const bool merges = !request.parallelism.empty();
  const PlannedSides targets =
      merges ? merged_sides(target_dumps, request.parallelism.front(), request.target_path)
             : single_sides(target_dumps);
  if (request.has_golden()) {
    pair_sides(targets,
               merges ? merged_sides(golden_dumps, request.parallelism.back(), request.golden_path)
                      : single_sides(golden_dumps),
               request, plan, job);
  } else {
    for (const auto& [key, side] : targets) plan.pairs.push_back({side});
  }
  skip_empty_steps(plan.pairs, job);
  if (plan.gaps.empty()) add_ranks_that_stop(plan);
  return plan;
}

TreePair load_trees(const DumpPair& planned, const MatchRequest& request, Workers& workers) {
  TreePair trees;
  std::vector<std::string> golden_warnings;
  workers.for_each(2, [&](std::size_t side) {
    if (side == 0) trees.target = load_side(planned.target, request.stack_path, trees.warnings, workers);
    if (side == 1) trees.golden = load_side(planned.golden, "", golden_warnings, workers);
    (side == 0 ? trees.target : trees.golden).freeze();
  });
  trees.warnings.insert(trees.warnings.end(), golden_warnings.begin(), golden_warnings.end());
  if (request.has_golden() && trees.mode() == dump::DumpMode::kNanCheck) {
    fail_file(trees.target.source.path,
              "is of the task 'nan_check', so it has no values to compare; run graph-visualize without -gp");
  }
  // A dump without calls has no checksum by which its mode could be told.
  if (request.has_golden() && trees.target.size() == 0) trees.target.source.mode = trees.golden.source.mode;
  if (trees.golden.size() == 0) trees.golden.source.mode = trees.mode();
  if (trees.mode() != trees.golden.source.mode) {
    fail("{} is a dump of the mode {}, but {} of the mode {}; dump both runs alike",
         planned.target.first().path, dump::mode_name(trees.mode()), trees.golden.source.path,
         dump::mode_name(trees.golden.source.mode));
  }
  return trees;
}

}  // namespace ascendtool::mapping
