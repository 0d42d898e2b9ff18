#include "profile/diff/breakdown.h"

#include <algorithm>

#include "profile/diff/damage.h"

namespace ascendtool::profile {
namespace {

void add_scaled(const TimeTotals& totals, double divisor, TimeTotals& sums) {
  for (const auto& [key, total] : totals) sums[key] += {total.calls / divisor, total.ns / divisor};
}

/// Returns the means for one step of a rank, over its repeated captures.
CaptureTotals means_of(const RankRuns& runs, const SideDetails& side, Measure measure) {
  CaptureTotals sums;
  std::array<double, kGroupings.size()> units{};
  for (const CaptureOverview& capture : runs) {
    if (has_damaged_kernels(capture) || (measure == Measure::kSteps && !has_named_steps(capture))) continue;
    const CaptureTotals totals = side.totals_of(capture);
    for (std::size_t i = 0; i < units.size(); ++i) {
      if (totals.by_grouping[i].empty()) continue;
      units[i] += measure == Measure::kSteps ? static_cast<double>(capture.steps.size()) : 1;
      add_scaled(totals.by_grouping[i], 1, sums.by_grouping[i]);
    }
  }
  CaptureTotals means;
  for (std::size_t i = 0; i < units.size(); ++i)
    add_scaled(sums.by_grouping[i], units[i], means.by_grouping[i]);
  return means;
}

struct GroupingSums {
  TimeTotals before;
  TimeTotals after;
  double ranks = 0;
};

std::vector<KernelChange> changes_of(const GroupingSums& sums) {
  std::map<TotalKey, KernelChange> by_key;
  for (const auto& [totals, side] :
       {std::pair(&sums.before, &Change::before), std::pair(&sums.after, &Change::after)}) {
    for (const auto& [key, total] : *totals) {
      KernelChange& change =
          by_key.try_emplace(key, KernelChange{key.name, {0, 0}, {0, 0}, key.shapes}).first->second;
      change.count.*side = total.calls / sums.ranks;
      change.time_ns.*side = total.ns / sums.ranks;
    }
  }
  std::vector<KernelChange> changes;
  changes.reserve(by_key.size());
  for (auto& [key, change] : by_key) changes.push_back(std::move(change));
  sort_by_change(changes);
  return changes;
}

}  // namespace

void add_breakdowns(const RankPairs& pairs, const SideDetails& before, const SideDetails& after, Diff& diff,
                    Workers& workers) {
  const bool has_one_device = any_capture(pairs.before, is_of_gpu) == any_capture(pairs.after, is_of_gpu);
  std::array<GroupingSums, kGroupings.size()> sums;
  // Ranks are read in batches, so that the totals of only a few are in memory.
  for (std::size_t first = 0, batch = 4 * workers.jobs(); first < pairs.size(); first += batch) {
    const std::vector<CaptureTotals> means =
        workers.map(2 * std::min(batch, pairs.size() - first), [&](std::size_t i) {
          const auto& [ranks, side] =
              i % 2 == 0 ? std::tie(pairs.before, before) : std::tie(pairs.after, after);
          return means_of(ranks[first + i / 2], side, diff.measure);
        });
    for (std::size_t i = 0; i < means.size(); i += 2) {
      for (std::size_t grouping = 0; grouping < sums.size(); ++grouping) {
        const TimeTotals& earlier = means[i].by_grouping[grouping];
        const TimeTotals& later = means[i + 1].by_grouping[grouping];
        if (earlier.empty() || later.empty()) continue;
        add_scaled(earlier, 1, sums[grouping].before);
        add_scaled(later, 1, sums[grouping].after);
        ++sums[grouping].ranks;
      }
    }
  }
  diff.breakdowns.emplace();
  for (const GroupingNames& names : kGroupings) {
    const auto place = static_cast<std::size_t>(names.grouping);
    const bool depends_on_device =
        names.grouping == Grouping::kShape || names.grouping == Grouping::kHostCall;
    if (has_one_device || !depends_on_device) (*diff.breakdowns)[place] = changes_of(sums[place]);
  }
}

}  // namespace ascendtool::profile
