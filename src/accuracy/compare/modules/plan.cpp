#include "accuracy/compare/modules/plan.h"

#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/io/folder.h"
#include "base/text/text.h"

namespace ascendtool::compare::modules {
namespace {

using dump::DumpLocation;
using Dumps = std::vector<DumpLocation>;
using Number = std::optional<std::uint64_t>;

constexpr std::size_t kNamesShown = 4;

void keep_only(const std::vector<std::uint64_t>& wanted, Number DumpLocation::* kind, Dumps& dumps) {
  if (wanted.empty()) return;
  std::erase_if(dumps, [&](const DumpLocation& dump) {
    return dump.*kind && std::ranges::count(wanted, dump.*kind) == 0;
  });
}

void warn_of_unused(std::string_view option, const std::vector<std::uint64_t>& wanted,
                    Number DumpLocation::* kind, const Dumps& left, Job& job) {
  for (const std::uint64_t number : wanted) {
    if (std::ranges::count(left, Number(number), kind) == 0)
      job.warn(fmt::format("{} {}: there is no such folder", option, number));
  }
}

std::pair<Dumps, Dumps> find_and_filter(const Request& request, Job& job) {
  Dumps targets = dump::find_framework_dumps(request.target_path);
  Dumps goldens = request.has_golden() ? dump::find_framework_dumps(request.golden_path) : Dumps();
  for (Dumps* dumps : {&targets, &goldens}) {
    keep_only(request.steps, &DumpLocation::step, *dumps);
    keep_only(request.ranks, &DumpLocation::rank, *dumps);
  }
  Dumps left = targets;
  left.insert(left.end(), goldens.begin(), goldens.end());
  warn_of_unused("--step", request.steps, &DumpLocation::step, left, job);
  warn_of_unused("--rank", request.ranks, &DumpLocation::rank, left, job);
  if (targets.empty() || (goldens.empty() && request.has_golden())) {
    throw FileError(targets.empty() ? request.target_path : request.golden_path,
                    "--step and --rank leave none of its dumps");
  }
  return {targets, goldens};
}

/// What two sides must share to be compared: the step, and the rank or the number of the data-parallel group.
using Key = std::pair<Number, Number>;
using Sides = std::map<Key, PlannedSide>;

Sides single_sides(const Dumps& dumps) {
  Sides sides;
  for (const DumpLocation& dump : dumps) sides[{dump.step, dump.rank}].stages = {{dump}};
  return sides;
}

Sides merged_sides(const Dumps& dumps, const mapping::Parallelism& parallelism, const std::string& path) {
  const std::vector<mapping::Replica> replicas = mapping::replicas_of(parallelism);
  std::map<Number, Dumps> steps;
  for (const DumpLocation& dump : dumps) steps[dump.step].push_back(dump);
  Sides sides;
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

void check_groups_agree(const std::vector<mapping::Parallelism>& parallelism) {
  if (parallelism.size() < 2) return;
  const std::size_t target = mapping::replicas_of(parallelism.front()).size();
  const std::size_t golden = mapping::replicas_of(parallelism.back()).size();
  if (target != golden) {
    fail("--rank_size, --tp and --pp give the target {} and the golden {}; both need the same number",
         count_of(target, "data-parallel group"), golden);
  }
}

std::string name_of(const PlannedSide& side) {
  return side.first().rank ? parent_of(side.first().path) : side.first().path;
}

std::string names_of(const Sides& sides) {
  std::vector<std::string> names;
  for (const auto& [key, side] : sides) names.push_back(name_of(side));
  return list_first(names, kNamesShown);
}

/// What the path that the user gave is.
enum class Level : std::uint8_t { kRank, kStep, kRun };

Level level_of(const DumpLocation& dump) {
  return dump.step ? Level::kRun : dump.rank ? Level::kStep : Level::kRank;
}

std::string_view level_name(Level level) {
  return level == Level::kRun ? "a run" : level == Level::kStep ? "a step" : "one dump";
}

/// The dump whose path ends most like the other's, and so is of its step and rank if any is.
const DumpLocation& most_like(const DumpLocation& other, const Sides& sides) {
  const std::string theirs = absolute_path(other.path);
  const auto common_end = [&](const auto& entry) {
    const std::string& own = entry.second.first().path;
    return std::mismatch(own.rbegin(), own.rend(), theirs.rbegin(), theirs.rend()).first - own.rbegin();
  };
  return std::ranges::max_element(sides, {}, common_end)->second.first();
}

[[noreturn]] void fail_unpaired(const Sides& targets, const Sides& goldens, const Request& request) {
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

std::vector<PlannedResult> pair_sides(const Sides& targets, const Sides& goldens, const Request& request,
                                      Job& job) {
  std::vector<PlannedResult> planned;
  for (const auto& [key, side] : targets) {
    if (goldens.contains(key)) planned.push_back({side, goldens.at(key)});
  }
  if (planned.empty()) fail_unpaired(targets, goldens, request);
  for (const auto& [own, other] : {std::pair(&targets, &goldens), std::pair(&goldens, &targets)}) {
    for (const auto& [key, side] : *own) {
      if (!other->contains(key)) job.warn(name_of(side) + ": no partner");
    }
  }
  return planned;
}

}  // namespace

std::vector<PlannedResult> plan_results(const Request& request, Job& job) {
  check_groups_agree(request.parallelism);
  const auto [target_dumps, golden_dumps] = find_and_filter(request, job);
  const bool merges = !request.parallelism.empty();
  const Sides targets = merges ? merged_sides(target_dumps, request.parallelism.front(), request.target_path)
                               : single_sides(target_dumps);
  if (request.has_golden()) {
    return pair_sides(targets,
                      merges ? merged_sides(golden_dumps, request.parallelism.back(), request.golden_path)
                             : single_sides(golden_dumps),
                      request, job);
  }
  std::vector<PlannedResult> planned;
  for (const auto& [key, side] : targets) planned.push_back({side});
  return planned;
}

}  // namespace ascendtool::compare::modules
