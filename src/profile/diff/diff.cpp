#include "profile/diff/diff.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "base/error.h"
#include "base/io/folder.h"
#include "base/stable_sort.h"
#include "profile/diff/breakdown.h"
#include "profile/diff/damage.h"
#include "profile/diff/figures.h"
#include "profile/diff/missing_parts.h"
#include "profile/import/import.h"
#include "profile/import/opened_profile.h"
#include "profile/read/metadata.h"
#include "profile/store/catalogue_tables.h"
#include "profile/store/store.h"

namespace ascendtool::profile {
namespace {

struct DiffSide {
  std::string path;
  Overview overview;
  std::vector<Warning> warnings;
  std::size_t deferred_captures = 0;
  bool is_unfinished = false;
};

DiffSide read_stored_side(const std::string& path, SideDetails& details, Job& job) {
  const CurrentStore current(path, job);
  Store store(current.path());
  DiffSide side{.path = path,
                .warnings = store.warnings(),
                .deferred_captures = store.deferred_captures(),
                .is_unfinished = !store.is_complete()};
  const std::vector<RankCapture> captures = store.captures();
  side.overview = overview_of(captures, select_rank_steps(store.catalogue()), side.warnings);
  details.add_stored(store, captures, job.workers);
  return side;
}

DiffSide read_unstored_side(const std::string& path, Source preferred, SideDetails& details, Job& job) {
  const Profile profile = read_profiles({path}, preferred, std::bind_front(&SideDetails::add, &details), job);
  DiffSide side{.path = path, .overview = overview_of(profile), .warnings = profile.warnings};
  if (!profile.captures.empty())
    side.overview.profiler_level = read_profiler_level(profile.captures.front().path);
  return side;
}

DiffSide read_side(const std::string& path, Source preferred, bool is_for_gate, SideDetails& details,
                   Job& job) {
  DiffSide side = is_store(path) ? read_stored_side(path, details, job)
                                 : read_unstored_side(path, preferred, details, job);
  if (side.is_unfinished && !is_for_gate) throw FileError(path, std::string(kUnfinishedStore));
  details.apply_to(path, side.overview);
  return side;
}

void add_gaps_of_side(const DiffSide& side, Diff& diff) {
  add_damage_beside_captures(side.overview, side.warnings, diff.gaps);
  if (side.is_unfinished)
    diff.gaps.push_back({GapKind::kUnreadable, fmt::format("{}: {}", side.path, kUnfinishedStore)});
  // The steps of a deferred capture have been read.
  if (side.deferred_captures > 0 && diff.measure != Measure::kSteps)
    diff.gaps.push_back(
        {GapKind::kUnreadable, fmt::format("{}: {}", side.path, unparsed_caveat(side.deferred_captures))});
}

Measure measure_of(const RankPairs& pairs) {
  const bool before = any_capture(pairs.before, has_named_steps);
  const bool after = any_capture(pairs.after, has_named_steps);
  if (before && after) return Measure::kSteps;
  const bool has_times = any_capture(pairs.before, has_steps) && any_capture(pairs.after, has_steps);
  return before != after && has_times ? Measure::kCapture : Measure::kKernels;
}

/// A store does not record the level, but kernels without types show level 0. Returns an empty string if
/// nothing shows the level.
std::string level_of(const Overview& overview) {
  if (!overview.profiler_level.empty() || overview.kernels.empty()) return overview.profiler_level;
  if (std::ranges::any_of(overview.captures, &CaptureOverview::has_kernels_from_timeline)) return "";
  return std::ranges::any_of(overview.captures, has_types) ? "Level1 or higher" : "Level0";
}

void remark_on_levels(const Overview& before, const Overview& after, Diff& diff) {
  const std::string earlier = level_of(before);
  const std::string later = level_of(after);
  const bool are_both_recorded = !before.profiler_level.empty() && !after.profiler_level.empty();
  if (earlier.empty() || later.empty() || earlier == later) return;
  if (!are_both_recorded && earlier != "Level0" && later != "Level0") return;
  diff.remarks.push_back(
      {WarningCode::kLevelsDiffer, "",
       fmt::format("the profiler levels differ: {} has {}, and {} has {}; a higher level slows a run down",
                   kBefore, earlier, kAfter, later)});
}

/// Where kernels decide, a missing kernel table is a gap already.
void remark_on_kernel_tables(const RankPairs& pairs, Diff& diff) {
  if (diff.measure == Measure::kKernels) return;
  const auto has_table = [](const CaptureOverview& capture) {
    return has_kernels(capture) && !has_damaged_kernels(capture);
  };
  for (const std::string& clause : missing_tables(pairs, has_table, "a whole kernel table"))
    diff.remarks.push_back({WarningCode::kIncomplete, "", clause + "; the operator types leave that out"});
}

void remark_on_devices(const RankPairs& pairs, Diff& diff) {
  if (any_capture(pairs.before, is_of_gpu) != any_capture(pairs.after, is_of_gpu))
    diff.remarks.push_back({WarningCode::kIncomplete, "",
                            "a GPU and an NPU have different kernels, so they are compared by framework "
                            "operator and module, and not by type"});
}

/// A GPU trace without steps is a piece of a program, not a benchmark of one kernel. Its idle time and its
/// copies count, unless the kernels have become slower by more.
void judge_whole_gpu_trace(const RankPairs& pairs, Diff& diff) {
  const bool has_gpu = any_capture(pairs.before, is_of_gpu) || any_capture(pairs.after, is_of_gpu);
  if (has_gpu && diff.measure == Measure::kKernels && diff.step_ns.percent() > diff.kernel_ns.percent())
    diff.measure = Measure::kCapture;
}

/// A baseline from an old profiler only makes the gate stricter, so it is no gap.
void remark_on_preparing_times(const RankPairs& pairs, Diff& diff) {
  if (diff.measure == Measure::kKernels) return;
  for (const std::string& clause : missing_preparing_times(kBefore, pairs.before, pairs.after))
    diff.remarks.push_back({WarningCode::kIncomplete, "", clause + "; it counts as 0"});
}

}  // namespace

std::optional<double> Change::percent() const {
  if (!before || !after || *before <= 0) return std::nullopt;
  return 100 * (*after - *before) / *before;
}

void sort_by_change(std::vector<KernelChange>& changes) {
  sort_stably(changes, std::greater(),
              [](const KernelChange& one) { return std::fabs(*one.time_ns.after - *one.time_ns.before); });
}

Diff diff_of(const Overview& before, const Overview& after) {
  const Pairing pairing = pair_ranks(before, after);
  Diff diff{.measure = measure_of(pairing.pairs)};
  compare_steps(pairing.pairs, diff);
  compare_kernels(pairing.pairs, diff);
  compare_memory(pairing.pairs, diff);
  for (std::string& clause : missing_parts(pairing, diff.measure))
    diff.gaps.push_back({GapKind::kMissing, std::move(clause)});
  add_damage_of_captures(pairing.pairs.before, diff.measure, diff.gaps);
  add_damage_of_captures(pairing.pairs.after, diff.measure, diff.gaps);
  remark_on_levels(before, after, diff);
  remark_on_devices(pairing.pairs, diff);
  remark_on_kernel_tables(pairing.pairs, diff);
  remark_on_preparing_times(pairing.pairs, diff);
  judge_whole_gpu_trace(pairing.pairs, diff);
  return diff;
}

Overview overview_at(const std::string& path, Source preferred, std::vector<Warning>& warnings, Job& job) {
  SideDetails details(std::nullopt);
  DiffSide side = read_side(path, preferred, false, details, job);
  add_warnings_of(path, std::move(side.warnings), side.deferred_captures, warnings);
  return std::move(side.overview);
}

Diff diff_profiles(const DiffRequest& request, Job& job) {
  // Reading `before` takes long, so a mistake in `after` is reported first.
  if (!path_exists(request.after)) throw FileError(request.after, "no such file or folder");
  SideDetails before_details(request.before_steps);
  SideDetails after_details(request.after_steps);
  const DiffSide before =
      read_side(request.before, request.preferred, request.is_for_gate, before_details, job);
  const DiffSide after = read_side(request.after, request.preferred, request.is_for_gate, after_details, job);
  Diff diff = diff_of(before.overview, after.overview);
  add_breakdowns(pair_ranks(before.overview, after.overview).pairs, before_details, after_details, diff,
                 job.workers);
  for (const DiffSide* const side : {&before, &after}) {
    add_warnings_of(side->path, side->warnings, side->deferred_captures, diff.warnings);
    add_gaps_of_side(*side, diff);
  }
  const bool has_memory = diff.peak_reserved_bytes.before && diff.peak_reserved_bytes.after;
  if (!request.is_for_gate && !diff.step_ns.before && !diff.kernel_ns.before && !has_memory)
    fail("{} and {} have nothing to compare: no rank has steps, kernels or memory in both", request.before,
         request.after);
  return diff;
}

}  // namespace ascendtool::profile
