#include "profile/diff/figures.h"

#include <algorithm>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "profile/diff/damage.h"

namespace ascendtool::profile {
namespace {

using Steps = std::vector<StepOverview>;

StepOverview sum_of_steps(const Steps& steps) {
  StepOverview sum{.ranks = steps.front().ranks};
  for (const StepOverview& step : steps) {
    for (const auto time : StepOverview::kTimes) sum.*time += step.*time;
  }
  return sum;
}

StepOverview mean_of_steps(const Steps& steps) {
  StepOverview mean = sum_of_steps(steps);
  mean.name = steps.front().name;
  for (const auto time : StepOverview::kTimes) mean.*time /= static_cast<double>(steps.size());
  return mean;
}

/// Returns each step of each run. A step that some ranks lack is left out, since the slowest may be among
/// them.
Steps steps_of_all_runs(std::span<const RankRuns> ranks, Measure measure) {
  std::vector<std::vector<const CaptureOverview*>> runs;
  for (const RankRuns& captures : ranks) {
    runs.resize(std::max(runs.size(), captures.size()));
    for (std::size_t i = 0; i < captures.size(); ++i) runs[i].push_back(&captures[i]);
  }
  Steps all;
  for (const auto& run : runs) {
    Steps steps = steps_of_run(run);
    if (measure != Measure::kSteps) steps = {sum_of_steps(steps)};
    all.insert(all.end(), steps.begin(), steps.end());
  }
  // A file that repeats a row must not make the other steps look incomplete.
  const std::size_t most_ranks =
      std::min(std::ranges::max(all, {}, &StepOverview::ranks).ranks, ranks.size());
  std::erase_if(all, [&](const StepOverview& step) { return step.ranks < most_ranks; });
  return all;
}

Steps mean_by_name(const Steps& steps) {
  std::map<std::optional<std::string>, Steps> by_name;
  StepNames names;
  for (const StepOverview& step : steps) {
    by_name[step.name].push_back(step);
    names.push_back(step.name);
  }
  Steps means;
  for (const std::optional<std::string>& name : in_step_order(names))
    means.push_back(mean_of_steps(by_name[name]));
  return means;
}

std::vector<StepChange> paired(const Steps& before, const Steps& after) {
  const std::size_t count = std::min(before.size(), after.size());
  std::vector<StepChange> pairs;
  for (const StepOverview& step : before) {
    if (const auto partner = std::ranges::find(after, step.name, &StepOverview::name); partner != after.end())
      pairs.push_back({step, *partner});
  }
  if (pairs.size() == count) return pairs;
  pairs.clear();
  for (std::size_t i = 0; i < count; ++i) pairs.push_back({before[i], after[i]});
  return pairs;
}

/// A part of the step that AFTER did not record must not count as a gain.
void drop_unpaired_preparing_times(RankPairs& pairs) {
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    if (std::ranges::any_of(pairs.after[i], has_preparing_time)) continue;
    for (CaptureOverview& capture : pairs.before[i]) {
      for (Step& step : capture.steps) {
        if (step.ns(Step::kPreparing) > 0)
          step.measures = {.dur_ns = step.span_ns(), .exchange_ns = step.measures.exchange_ns};
      }
    }
  }
}

struct KernelMean {
  double count = 0;
  double time_ns = 0;
};

/// The sums are divided last, so that equal sides give equal figures.
std::map<std::string, KernelMean> kernel_means_of(std::span<const RankRuns> ranks, Measure measure) {
  std::map<std::string, KernelMean> means;
  for (const RankRuns& runs : ranks) {
    std::map<std::string, KernelMean> sums;
    double units = 0;
    for (const CaptureOverview& capture : runs) {
      units += measure == Measure::kSteps ? static_cast<double>(capture.steps.size()) : 1;
      for (const KernelTotal& total : capture.kernels) {
        sums[total.type].count += static_cast<double>(total.count);
        sums[total.type].time_ns += static_cast<double>(total.total_ns);
      }
    }
    for (const auto& [type, sum] : sums) {
      means[type].count += sum.count / units;
      means[type].time_ns += sum.time_ns / units;
    }
  }
  const auto rank_count = static_cast<double>(ranks.size());
  for (auto& [type, mean] : means) mean = {mean.count / rank_count, mean.time_ns / rank_count};
  return means;
}

double mean_computing_ns(std::span<const RankRuns> ranks) {
  double sum_ns = 0;
  for (const RankRuns& runs : ranks) {
    for (const CaptureOverview& capture : runs)
      sum_ns += computing_ns_of(capture) / static_cast<double>(runs.size());
  }
  return sum_ns / static_cast<double>(ranks.size());
}

/// A trace alone has no kernel table, but its Overlap Analysis says for how long kernels ran.
void compare_computing(const RankPairs& all_pairs, Diff& diff) {
  const RankPairs pairs = pairs_with(all_pairs, has_steps);
  if (pairs.size() > 0) diff.kernel_ns = {mean_computing_ns(pairs.before), mean_computing_ns(pairs.after)};
}

std::optional<double> peak_of(std::span<const RankRuns> ranks,
                              std::optional<std::int64_t> MemorySummary::* figure) {
  std::optional<std::int64_t> peak;
  for (const RankRuns& runs : ranks) {
    for (const CaptureOverview& capture : runs) peak = std::max(peak, capture.memory.*figure);
  }
  return peak ? std::optional(static_cast<double>(*peak)) : std::nullopt;
}

/// If only one side has the figure at all, it is still shown.
Change compare_peaks(const RankPairs& all_pairs, std::optional<std::int64_t> MemorySummary::* figure) {
  const auto has_figure = [&](const CaptureOverview& capture) {
    return (capture.memory.*figure).has_value();
  };
  if (!any_capture(all_pairs.before, has_figure) || !any_capture(all_pairs.after, has_figure))
    return {peak_of(all_pairs.before, figure), peak_of(all_pairs.after, figure)};
  const RankPairs pairs = pairs_with(all_pairs, has_figure);
  return {peak_of(pairs.before, figure), peak_of(pairs.after, figure)};
}

}  // namespace

bool has_comparable_kernels(const CaptureOverview& capture, Measure measure) {
  return has_kernels(capture) &&
         (measure != Measure::kSteps || (has_named_steps(capture) && !has_damaged_kernels(capture)));
}

void compare_steps(const RankPairs& all_pairs, Diff& diff) {
  RankPairs pairs = pairs_with(all_pairs, diff.measure == Measure::kSteps ? has_named_steps : has_steps);
  if (pairs.size() == 0) return;
  drop_unpaired_preparing_times(pairs);
  const Steps all_before = steps_of_all_runs(pairs.before, diff.measure);
  const Steps all_after = steps_of_all_runs(pairs.after, diff.measure);
  const StepOverview mean_before = mean_of_steps(all_before);
  const StepOverview mean_after = mean_of_steps(all_after);
  diff.step_ns = {mean_before.longest_ns, mean_after.longest_ns};
  diff.step_at_most_ns = {mean_before.at_most_ns, mean_after.at_most_ns};
  const Steps before = mean_by_name(all_before);
  const Steps after = mean_by_name(all_after);
  diff.steps = paired(before, after);
  diff.unpaired_steps = before.size() + after.size() - 2 * diff.steps.size();
}

void compare_kernels(const RankPairs& all_pairs, Diff& diff) {
  const RankPairs pairs = pairs_with(all_pairs, [&](const CaptureOverview& capture) {
    return has_comparable_kernels(capture, diff.measure);
  });
  if (pairs.size() == 0) {
    if (diff.measure == Measure::kKernels) compare_computing(all_pairs, diff);
    return;
  }
  std::map<std::string, KernelChange> by_type;
  diff.kernel_ns = {0, 0};
  for (const auto& [ranks, side] :
       {std::pair(&pairs.before, &Change::before), std::pair(&pairs.after, &Change::after)}) {
    for (const auto& [type, mean] : kernel_means_of(*ranks, diff.measure)) {
      KernelChange& change = by_type.try_emplace(type, KernelChange{type, {0, 0}, {0, 0}}).first->second;
      change.count.*side = mean.count;
      change.time_ns.*side = mean.time_ns;
      *(diff.kernel_ns.*side) += mean.time_ns;
    }
  }
  for (const auto test : {has_types, is_of_gpu}) {
    if (any_capture(pairs.before, test) != any_capture(pairs.after, test)) return;
  }
  for (auto& [type, change] : by_type) diff.kernels.push_back(std::move(change));
  sort_by_change(diff.kernels);
}

void compare_memory(const RankPairs& pairs, Diff& diff) {
  diff.peak_allocated_bytes = compare_peaks(pairs, &MemorySummary::peak_allocated_bytes);
  diff.peak_reserved_bytes = compare_peaks(pairs, &MemorySummary::peak_reserved_bytes);
}

}  // namespace ascendtool::profile
