#include "profile/diff/missing_parts.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "base/text/text.h"
#include "profile/diff/early_end.h"

namespace ascendtool::profile {
namespace {

using Clauses = std::vector<std::string>;
using StepSet = std::set<std::string, bool (*)(std::string_view, std::string_view)>;

/// Gathers the ranks of one side by what they lack, so that a thousand ranks give one clause.
class Lacks {
 public:
  explicit Lacks(std::string_view side) : side_(side) {}

  void add(const std::string& part, const CaptureOverview& capture) { by_part_[part].push_back(&capture); }

  void add_to(Clauses& clauses) const {
    for (const auto& [part, captures] : by_part_)
      clauses.push_back(fmt::format("{} lacks {} on {}", side_, part, name_ranks(captures)));
  }

 private:
  std::string_view side_;
  std::map<std::string, std::vector<const CaptureOverview*>> by_part_;
};

void append(Clauses more, Clauses& clauses) { std::ranges::move(more, std::back_inserter(clauses)); }

void add_unpaired(std::string_view side, std::span<const RankRuns> ranks_of_other, Clauses& clauses) {
  std::vector<const CaptureOverview*> captures;
  for (const RankRuns& runs : ranks_of_other) captures.push_back(&runs.front());
  if (!captures.empty()) clauses.push_back(fmt::format("{} lacks {}", side, name_ranks(captures)));
}

/// Ranks with different numbers may do different work, as in a pipeline.
void add_other_ranks(const RankPairs& pairs, Clauses& clauses) {
  std::vector<const CaptureOverview*> before;
  std::vector<const CaptureOverview*> after;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    const CaptureOverview& earlier = pairs.before[i].front();
    const CaptureOverview& later = pairs.after[i].front();
    if (!earlier.rank || !later.rank || earlier.rank == later.rank) continue;
    before.push_back(&earlier);
    after.push_back(&later);
  }
  if (!before.empty())
    clauses.push_back(
        fmt::format("{} has {} where {} has {}", kAfter, name_ranks(after), kBefore, name_ranks(before)));
}

std::size_t most_captures_of(std::span<const RankRuns> ranks) {
  std::size_t most = 0;
  for (const RankRuns& runs : ranks) most = std::max(most, runs.size());
  return most;
}

/// Captures without a rank or a device, such as traces alone, count as captures of one rank. So this is also
/// how their ranks are missed.
void add_fewer_captures(const RankPairs& pairs, Clauses& clauses) {
  const std::size_t before = most_captures_of(pairs.before);
  const std::size_t after = most_captures_of(pairs.after);
  if (after < before)
    clauses.push_back(
        fmt::format("{} lacks {} of the {} captures of {}", kAfter, before - after, before, kBefore));
}

void add_missing_captures(std::string_view side, std::span<const RankRuns> ranks, Clauses& clauses) {
  const std::size_t most = most_captures_of(ranks);
  Lacks lacks(side);
  for (const RankRuns& runs : ranks) {
    if (runs.size() < most)
      lacks.add(fmt::format("{} of its {} captures", most - runs.size(), most), runs.front());
  }
  lacks.add_to(clauses);
}

/// One capture may cover several devices, and then it has each step once for each of them.
std::map<std::optional<std::int64_t>, StepSet> steps_by_device(const CaptureOverview& capture) {
  std::map<std::optional<std::int64_t>, StepSet> devices;
  for (const Step& step : capture.steps)
    devices.try_emplace(step.device, natural_less).first->second.insert(bare_step(step.name).value_or(""));
  return devices;
}

/// Returns the names of all steps of the ranks' captures with this number, or of all their captures.
StepSet step_names_of(std::span<const RankRuns> ranks, std::optional<std::size_t> run = std::nullopt) {
  StepSet names(natural_less);
  for (const RankRuns& runs : ranks) {
    for (std::size_t i = 0; i < runs.size(); ++i) {
      if (run && i != *run) continue;
      for (const Step& step : runs[i].steps) names.insert(bare_step(step.name).value_or(""));
    }
  }
  return names;
}

std::string name_missing_steps(const StepSet& expected, const StepSet& present) {
  constexpr std::size_t kMaxNames = 5;
  std::vector<std::string> names;
  std::ranges::copy_if(expected, std::back_inserter(names),
                       [&](const std::string& name) { return !present.contains(name); });
  return names.empty() ? ""
                       : fmt::format("step{} {}", names.size() == 1 ? "" : "s", list_first(names, kMaxNames));
}

/// The profiler numbers the steps of a capture without holes. A hole is on purpose only if the other side has
/// the same steps.
void add_holes(std::string_view side, const StepSet& names, const StepSet& others, Clauses& clauses) {
  if (std::ranges::includes(others, names, natural_less) && names.size() == others.size()) return;
  std::optional<std::int64_t> previous;
  for (const std::string& name : names) {
    const std::optional<std::int64_t> number = parse_integer(name);
    if (previous && number > previous && *number - 1 > *previous)
      clauses.push_back(fmt::format("{} has no step between {} and {}", side, *previous, *number));
    previous = number;
  }
}

/// All ranks of a run have the same steps.
void add_lost_steps(std::string_view side, std::span<const RankRuns> ranks,
                    std::span<const RankRuns> other_side, Clauses& clauses) {
  Lacks lacks(side);
  for (std::size_t run = 0;; ++run) {
    const StepSet expected = step_names_of(ranks, run);
    if (expected.empty()) break;
    const StepSet others = step_names_of(other_side, run);
    if (!any_capture(ranks, &CaptureOverview::has_chosen_steps))
      add_holes(side, expected, others.empty() ? step_names_of(other_side, 0) : others, clauses);
    for (const RankRuns& runs : ranks) {
      if (run >= runs.size()) continue;
      for (const auto& [device, names] : steps_by_device(runs[run])) {
        if (const std::string steps = name_missing_steps(expected, names); !steps.empty())
          lacks.add(steps, runs[run]);
      }
    }
  }
  lacks.add_to(clauses);
}

/// A run with some of the baseline's steps, and no others, had the same schedule and did not finish it. A
/// longer run, or one with other step numbers, was planned differently.
void add_early_end(const RankPairs& pairs, Clauses& clauses) {
  const StepSet all_before = step_names_of(pairs.before);
  const StepSet all_after = step_names_of(pairs.after);
  const StepSet first_before = step_names_of(pairs.before, 0);
  for (std::size_t run = 0;; ++run) {
    const StepSet after = step_names_of(pairs.after, run);
    if (after.empty()) break;
    const StepSet same_run = step_names_of(pairs.before, run);
    const StepSet& before = same_run.empty() ? first_before : same_run;
    if (after.size() < before.size() && std::ranges::includes(before, after, natural_less))
      return clauses.push_back(
          fmt::format("{} lacks {} of {}", kAfter, name_missing_steps(before, after), kBefore));
  }
  if (all_after.size() < all_before.size() && std::ranges::includes(all_before, all_after, natural_less))
    clauses.push_back(
        fmt::format("{} lacks {} of {}", kAfter, name_missing_steps(all_before, all_after), kBefore));
}

void add_lost_devices(const RankPairs& pairs, Clauses& clauses) {
  Lacks before(kBefore);
  Lacks after(kAfter);
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    std::size_t most = 0;
    for (const RankRuns* runs : {&pairs.before[i], &pairs.after[i]}) {
      for (const CaptureOverview& capture : *runs) most = std::max(most, steps_by_device(capture).size());
    }
    for (const auto& [runs, lacks] :
         {std::pair(&pairs.before[i], &before), std::pair(&pairs.after[i], &after)}) {
      for (const CaptureOverview& capture : *runs) {
        if (steps_by_device(capture).size() < most) lacks->add("the steps of a device", capture);
      }
    }
  }
  before.add_to(clauses);
  after.add_to(clauses);
}

/// A short BEFORE can only make the gate stricter, and cannot be told from an AFTER that does more work.
void add_lost_kernels(const RankPairs& pairs, Clauses& clauses) {
  Lacks lacks(kAfter);
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    const CaptureOverview& before = *std::ranges::min_element(pairs.before[i], {}, calls_of);
    for (const CaptureOverview& after : pairs.after[i]) {
      if (const std::int64_t lost = lost_calls_of(before, after); lost > 0)
        lacks.add(fmt::format("{} of the {} kernel calls of {}", lost, calls_of(before), kBefore), after);
    }
  }
  lacks.add_to(clauses);
}

void add_cut_steps(const RankPairs& pairs, Clauses& clauses) {
  Lacks lacks(kAfter);
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    for (std::size_t run = 0; run < pairs.after[i].size(); ++run) {
      const CaptureOverview& before = pairs.before[i][run < pairs.before[i].size() ? run : 0];
      if (is_last_step_cut(before, pairs.after[i][run]))
        lacks.add("the end of its last step", pairs.after[i][run]);
    }
  }
  lacks.add_to(clauses);
}

void add_missing_steps(const RankPairs& all_pairs, Clauses& clauses) {
  const RankPairs pairs = pairs_with(all_pairs, has_named_steps);
  add_lost_steps(kBefore, pairs.before, pairs.after, clauses);
  add_lost_steps(kAfter, pairs.after, pairs.before, clauses);
  if (!any_capture(pairs.after, &CaptureOverview::has_chosen_steps)) add_early_end(pairs, clauses);
  add_lost_devices(pairs, clauses);
  add_cut_steps(pairs, clauses);
  append(missing_preparing_times(kAfter, pairs.after, pairs.before), clauses);
}

void add_missing_kernels(const RankPairs& pairs, Clauses& clauses) {
  const bool has_tables = any_capture(pairs.before, has_kernels) || any_capture(pairs.after, has_kernels);
  append(has_tables ? missing_tables(pairs, has_kernels, "the kernel table")
                    : missing_tables(pairs, has_steps, "the device's timeline"),
         clauses);
  add_lost_kernels(pairs, clauses);
}

}  // namespace

Clauses missing_tables(const RankPairs& pairs, const CaptureTest& has_table, std::string_view table) {
  Clauses clauses;
  if (!any_capture(pairs.before, has_table) && !any_capture(pairs.after, has_table)) return clauses;
  for (const auto& [side, ranks] : {std::pair(kBefore, &pairs.before), std::pair(kAfter, &pairs.after)}) {
    Lacks lacks(side);
    for (const RankRuns& runs : *ranks) {
      for (const CaptureOverview& capture : runs) {
        if (!has_table(capture)) lacks.add(std::string(table), capture);
      }
    }
    lacks.add_to(clauses);
  }
  return clauses;
}

Clauses missing_preparing_times(std::string_view side, std::span<const RankRuns> ranks,
                                std::span<const RankRuns> other_side) {
  const auto prepares = [](const CaptureOverview& capture) {
    return std::ranges::any_of(capture.steps, [](const Step& step) { return step.ns(Step::kPreparing) > 0; });
  };
  Clauses clauses;
  if (!any_capture(other_side, prepares)) return clauses;
  Lacks lacks(side);
  for (const RankRuns& runs : ranks) {
    for (const CaptureOverview& capture : runs) {
      if (has_steps(capture) && !has_preparing_time(capture)) lacks.add("the preparing time", capture);
    }
  }
  lacks.add_to(clauses);
  return clauses;
}

Clauses missing_parts(const Pairing& pairing, Measure measure) {
  Clauses clauses;
  add_unpaired(kBefore, pairing.only_after, clauses);
  add_unpaired(kAfter, pairing.only_before, clauses);
  add_other_ranks(pairing.pairs, clauses);
  add_missing_captures(kBefore, pairing.pairs.before, clauses);
  add_missing_captures(kAfter, pairing.pairs.after, clauses);
  add_fewer_captures(pairing.pairs, clauses);
  append(missing_tables(pairing.pairs, has_named_steps, "numbered steps"), clauses);
  if (measure == Measure::kSteps) add_missing_steps(pairing.pairs, clauses);
  if (measure == Measure::kKernels) add_missing_kernels(pairing.pairs, clauses);
  return clauses;
}

}  // namespace ascendtool::profile
