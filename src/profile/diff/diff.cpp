#include "profile/diff/diff.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/error.h"
#include "base/io/folder.h"
#include "base/stable_sort.h"
#include "profile/import/import.h"
#include "profile/store/catalogue_tables.h"
#include "profile/store/store.h"

namespace ascendtool::profile {
namespace {

Overview overview_of_store(const std::string& path, std::vector<Warning>& warnings) {
  Store store(path);
  if (!store.is_complete()) throw FileError(path, "is from an import that did not end; run that again");
  add_warnings_of(path, store.warnings(), store.deferred_captures(), warnings);
  return overview_of(store.captures(), select_rank_steps(store.catalogue()));
}

bool has_named_steps(const Overview& overview) {
  return std::ranges::any_of(overview.steps, [](const StepOverview& step) { return step.name.has_value(); });
}

/// Sums all steps into one, to match a profile that has no step table.
Overview as_one_step(Overview overview) {
  StepOverview all;
  for (const StepOverview& step : overview.steps) {
    for (const auto time : {&StepOverview::longest_ns, &StepOverview::computing_ns, &StepOverview::exposed_ns,
                            &StepOverview::free_ns, &StepOverview::preparing_ns})
      all.*time += step.*time;
  }
  if (!overview.steps.empty()) overview.steps = {all};
  overview.kernel_steps = overview.kernel_captures;
  return overview;
}

std::vector<StepChange> paired(const std::vector<StepOverview>& before,
                               const std::vector<StepOverview>& after) {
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

double mean_step_ns(const Overview& overview) {
  double sum_ns = 0;
  for (const StepOverview& step : overview.steps) sum_ns += step.longest_ns;
  return sum_ns / static_cast<double>(overview.steps.size());
}

/// The profiler records no kernel types at level 0.
bool has_types(const Overview& overview) {
  return overview.kernels.size() > 1 || overview.kernels.front().type != "N/A";
}

void add_kernels(const Overview& before, const Overview& after, Diff& diff) {
  if (before.kernels.empty() || after.kernels.empty()) return;
  std::map<std::string, KernelChange> by_type;
  diff.kernel_ns = {0, 0};
  for (const auto& [overview, side] :
       {std::pair(&before, &Change::before), std::pair(&after, &Change::after)}) {
    const auto per_step = [steps = static_cast<double>(overview->kernel_steps)](std::int64_t sum) {
      return static_cast<double>(sum) / steps;
    };
    for (const KernelTotal& total : overview->kernels) {
      KernelChange& change =
          by_type.try_emplace(total.type, KernelChange{total.type, {0, 0}, {0, 0}}).first->second;
      change.count.*side = per_step(total.count);
      change.time_ns.*side = per_step(total.total_ns);
      *(diff.kernel_ns.*side) += per_step(total.total_ns);
    }
  }
  if (has_types(before) != has_types(after)) return;
  for (auto& [type, change] : by_type) diff.kernels.push_back(std::move(change));
  sort_stably(diff.kernels, std::greater(),
              [](const KernelChange& one) { return std::fabs(*one.time_ns.after - *one.time_ns.before); });
}

}  // namespace

std::optional<double> Change::percent() const {
  if (!before || !after || *before <= 0) return std::nullopt;
  return 100 * (*after - *before) / *before;
}

Diff diff_of(const Overview& before, const Overview& after) {
  if (has_named_steps(before) != has_named_steps(after))
    return diff_of(as_one_step(before), as_one_step(after));
  Diff diff{.steps = paired(before.steps, after.steps),
            .peak_allocated_bytes = {before.peak_allocated_bytes, after.peak_allocated_bytes},
            .peak_reserved_bytes = {before.peak_reserved_bytes, after.peak_reserved_bytes}};
  diff.unpaired_steps = before.steps.size() + after.steps.size() - 2 * diff.steps.size();
  if (!diff.steps.empty()) diff.step_ns = {mean_step_ns(before), mean_step_ns(after)};
  add_kernels(before, after, diff);
  return diff;
}

void add_warnings_of(const std::string& path, std::vector<Warning> stored, std::size_t deferred_captures,
                     std::vector<Warning>& warnings) {
  if (deferred_captures > 0)
    stored.push_back({WarningCode::kUnparsed, "", unparsed_caveat(deferred_captures)});
  for (Warning& warning : stored) {
    if (warning.path.empty()) warning.path = path;
    warn_once(warnings, std::move(warning));
  }
}

Overview overview_at(const std::string& path, Source preferred, std::vector<Warning>& warnings, Job& job) {
  if (is_store(path)) return overview_of_store(path, warnings);
  const Profile profile = read_profiles({path}, preferred, job);
  add_warnings_of(path, profile.warnings, 0, warnings);
  return overview_of(profile);
}

Diff diff_profiles(const std::string& before, const std::string& after, Source preferred, Job& job) {
  // Reading `before` takes long, so a mistake in `after` is reported first.
  if (!path_exists(after)) throw FileError(after, "no such file or folder");
  std::vector<Warning> warnings;
  const Overview earlier = overview_at(before, preferred, warnings, job);
  Diff diff = diff_of(earlier, overview_at(after, preferred, warnings, job));
  diff.warnings = std::move(warnings);
  const bool has_memory = diff.peak_reserved_bytes.before && diff.peak_reserved_bytes.after;
  if (!diff.compared_time().before && !has_memory)
    fail(
        "{} and {} have nothing to compare: one of them has no steps, and they do not both have kernels or "
        "memory",
        before, after);
  return diff;
}

}  // namespace ascendtool::profile
