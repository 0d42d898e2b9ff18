#include "profile/analysis/described_run.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>

#include "profile/model/numbers.h"
#include "profile/model/ranks.h"

namespace ascendtool::profile {
namespace {

/// In this order, one capture that agrees outweighs the other captures of its rank.
enum class Evidence : std::uint8_t { kNone, kOtherRun, kSameRun };

/// The text and the database of one capture round their times differently, and so does a spreadsheet.
bool is_same_time(double a_us, double b_us) {
  constexpr double kSlackUs = 1;
  constexpr double kSlackShare = 1e-4;
  return std::fabs(a_us - b_us) <= kSlackUs + kSlackShare * std::fabs(a_us);
}

/// Summarises the calls that an output has for one rank.
struct OutputCalls {
  std::int64_t count = 0;
  double elapsed_us = 0;
};

/// Compares captures with what an output has for their ranks.
class OutputIndex {
 public:
  OutputIndex(std::span<const RankStep> rows, std::span<const RankCall> calls) {
    for (const RankStep& row : rows) steps_[row.rank].emplace(bare_step(row.step.name), &row.step);
    for (const auto& [rank, call] : calls) {
      ++calls_[rank].count;
      calls_[rank].elapsed_us += 1000 * call.time(Call::kElapsedMs);
      const double start_us = call.time(Call::kStartUs);
      if (start_us <= 0) continue;
      auto& [first_us, last_us] = call_starts_us_.try_emplace(rank, start_us, start_us).first->second;
      first_us = std::min(first_us, start_us);
      last_us = std::max(last_us, start_us);
    }
  }

  Evidence compare_steps(const RankCapture& capture) const {
    const auto rows = capture.rank ? steps_.find(*capture.rank) : steps_.end();
    if (rows == steps_.end()) return Evidence::kNone;
    bool has_common_step = false;
    for (const Step& step : capture.steps) {
      const auto [first, last] = rows->second.equal_range(bare_step(step.name));
      // msprof-analyze can be asked for one step only.
      if (first == last) continue;
      if (std::none_of(first, last, [&](const auto& row) { return has_same_times(step, *row.second); }))
        return Evidence::kOtherRun;
      has_common_step = true;
    }
    if (has_common_step) return Evidence::kSameRun;
    // A capture without its step table has one step without a name, which says nothing about named steps.
    return has_named_step(capture.steps) ? Evidence::kOtherRun : Evidence::kNone;
  }

  /// Tests whether the output's calls were made during the capture's timeline.
  Evidence compare_clocks(const RankCapture& capture) const {
    const auto starts = capture.rank ? call_starts_us_.find(*capture.rank) : call_starts_us_.end();
    if (starts == call_starts_us_.end() || !capture.timeline) return Evidence::kNone;
    const bool overlaps = ns_of_us(starts->second.first) <= capture.timeline->last_ns &&
                          ns_of_us(starts->second.second) >= capture.timeline->first_ns;
    return overlaps ? Evidence::kSameRun : Evidence::kOtherRun;
  }

  /// Different numbers of calls show nothing, because the output may cover only some steps.
  Evidence compare_calls(const RankCapture& capture) const {
    const auto calls = capture.rank ? calls_.find(*capture.rank) : calls_.end();
    if (calls == calls_.end() || !capture.communication ||
        capture.communication->calls != calls->second.count)
      return Evidence::kNone;
    return is_same_time(calls->second.elapsed_us,
                        static_cast<double>(capture.communication->elapsed_ns) / 1000)
               ? Evidence::kSameRun
               : Evidence::kOtherRun;
  }

  bool has_steps_of(const RankCapture& capture) const {
    return capture.rank && steps_.contains(*capture.rank);
  }

  /// Tests whether the output's steps together compute for as long as the capture's kernels or its timeline.
  /// A difference shows nothing, because kernels may overlap, or run outside the steps.
  bool has_same_computing(const RankCapture& capture) const {
    if (!has_steps_of(capture)) return false;
    double output_us = 0;
    for (const auto& [name, step] : steps_.at(*capture.rank))
      output_us += step->times_us[Step::kComputing].value_or(0);
    double kernel_us = 0;
    for (const KernelTotal& total : capture.kernels) kernel_us += static_cast<double>(total.total_ns) / 1000;
    double timeline_us = 0;
    for (const Step& step : capture.steps) timeline_us += step.times_us[Step::kComputing].value_or(0);
    return output_us > 0 && (is_same_time(output_us, kernel_us) || is_same_time(output_us, timeline_us));
  }

 private:
  std::map<Rank, OutputCalls> calls_;
  std::map<Rank, std::multimap<std::optional<std::string>, const Step*>> steps_;
  std::map<Rank, std::pair<double, double>> call_starts_us_;  // the first and the last
};

/// The steps decide where both have them. But a few of the output's ranks cannot replace it, so they belong
/// to it if they were recorded at the time of its calls.
Evidence evidence_of(const OutputIndex& output, const RankCapture& capture, bool is_part_of_cluster) {
  const Evidence steps = output.compare_steps(capture);
  if (steps == Evidence::kSameRun || (steps == Evidence::kOtherRun && !is_part_of_cluster)) return steps;
  const Evidence clocks = output.compare_clocks(capture);
  const Evidence calls = output.compare_calls(capture);
  if (clocks == Evidence::kOtherRun || calls == Evidence::kOtherRun) return Evidence::kOtherRun;
  if (clocks == Evidence::kSameRun || steps == Evidence::kOtherRun) return std::max(clocks, steps);
  return output.has_same_computing(capture) ? Evidence::kSameRun : calls;
}

/// People keep only the timelines of a large cluster beside its output.
bool has_only_timeline(const RankCapture& capture) {
  return capture.kernels.empty() && !capture.communication && !capture.memory &&
         !has_named_step(capture.steps);
}

/// The output's steps would stand for a capture that has lost its own, so they need evidence of the same run.
bool fits(const OutputIndex& output, const RankCapture& capture, bool is_part_of_cluster) {
  const Evidence evidence = evidence_of(output, capture, is_part_of_cluster);
  if (evidence != Evidence::kNone) return evidence == Evidence::kSameRun;
  return !output.has_steps_of(capture) || has_only_timeline(capture);
}

}  // namespace

bool has_same_times(const Step& a, const Step& b) {
  return std::ranges::all_of(Step::kNeededTimes, [&](Step::Time time) {
    return is_same_time(a.times_us[time].value_or(0), b.times_us[time].value_or(0));
  });
}

DescribedRun find_described_run(const Cluster& output, std::span<const RankCapture> captures,
                                const Runs& runs) {
  const OutputIndex index(output.rank_steps, output.imported_calls);
  std::vector<Runs::const_iterator> fitting;
  for (auto run = runs.begin(); run != runs.end(); ++run) {
    const bool is_part = run->second.size() < output.ranks.size();
    if (std::ranges::all_of(run->second, [&](std::size_t i) { return fits(index, captures[i], is_part); }))
      fitting.push_back(run);
  }
  if (fitting.size() != 1) return {.has_newer_run = !runs.empty()};
  const auto& [key, members] = *fitting.front();
  DescribedRun described{.members = members, .has_newer_run = runs.contains({key.first, key.second + 1})};
  for (const std::size_t member : members) {
    const RankCapture& capture = captures[member];
    if (capture.rank && !capture.steps.empty() && !std::ranges::binary_search(output.ranks, *capture.rank))
      described.lacked_ranks.push_back(*capture.rank);
  }
  described.lacked_ranks = sorted_distinct(std::move(described.lacked_ranks));
  return described;
}

bool is_of_other_run(std::span<const RankStep> rows, const std::vector<const RankCapture*>& captures) {
  const OutputIndex index(rows, {});
  std::map<std::optional<Rank>, Evidence> by_rank;
  for (const RankCapture* const capture : captures)
    by_rank[capture->rank] = std::max(by_rank[capture->rank], index.compare_steps(*capture));
  return std::ranges::any_of(by_rank, [](const auto& rank) { return rank.second == Evidence::kOtherRun; });
}

}  // namespace ascendtool::profile
