#include "profile/analysis/overview.h"

#include <algorithm>
#include <map>
#include <set>

#include "profile/analysis/described_run.h"

namespace ascendtool::profile {
namespace {

CaptureOverview overview_of_capture(const RankCapture& capture) {
  CaptureOverview overview{.path = capture.path,
                           .kind = capture.kind,
                           .source = capture.source,
                           .rank = capture.rank,
                           .host = capture.host ? capture.host->name : "",
                           .steps = capture.steps,
                           .kernels = capture.kernels,
                           .has_kernel_types = capture.has_kernel_types,
                           .has_kernels_from_timeline = capture.has_kernels_from_timeline,
                           .has_steps_from_timeline = capture.has_steps_from_timeline,

                           .memory = capture.memory.value_or(MemorySummary()),
                           .warnings = capture.warnings};
  if (!capture.steps.empty()) overview.device = capture.steps.front().device;
  if (!capture.devices.empty()) overview.device = capture.devices.front();
  if (capture.timeline) overview.device_tasks = capture.timeline->stream_slices;
  return overview;
}

/// Gives each rank without steps the imported ones. If a rank has a step again, that is the next capture's.
void add_imported_steps(std::span<const RankStep> rows, std::vector<CaptureOverview>& captures) {
  std::set<std::optional<Rank>> ranks_with_steps;
  std::map<std::optional<Rank>, std::size_t> receivers;
  for (std::size_t i = 0; i < captures.size(); ++i) {
    if (!captures[i].steps.empty()) ranks_with_steps.insert(captures[i].rank);
    if (!captures[i].kernels.empty()) receivers[captures[i].rank] = i;
  }
  for (const RankStep& row : rows) {
    if (ranks_with_steps.contains(row.rank)) continue;
    const auto receiver = receivers.find(row.rank);
    if (receiver == receivers.end() ||
        std::ranges::count(captures[receiver->second].steps, row.step.name, &Step::name) > 0) {
      receivers[row.rank] = captures.size();
      captures.push_back({.kind = CaptureKind::kPytorch, .rank = row.rank});
    }
    CaptureOverview& capture = captures[receivers[row.rank]];
    capture.steps.push_back(row.step);
    capture.has_imported_steps = true;
  }
}

void add_kernels(Overview& overview) {
  KernelTotals totals;
  for (const CaptureOverview& capture : overview.captures) {
    overview.kernel_captures += capture.kernels.empty() ? 0 : 1;
    for (const KernelTotal& own : capture.kernels) totals.add(own.type, own.count, own.total_ns);
  }
  overview.kernels = totals.sorted();
}

void add_peaks(Overview& overview) {
  for (const CaptureOverview& capture : overview.captures) {
    const MemorySummary& memory = capture.memory;
    if (memory.peak_reserved_bytes > overview.peak_reserved_bytes) overview.peak_memory_rank = capture.rank;
    overview.peak_allocated_bytes = std::max(overview.peak_allocated_bytes, memory.peak_allocated_bytes);
    overview.peak_reserved_bytes = std::max(overview.peak_reserved_bytes, memory.peak_reserved_bytes);
  }
}

}  // namespace

std::vector<StepOverview> steps_of_run(const std::vector<const CaptureOverview*>& captures) {
  std::map<std::optional<std::string>, StepOverview> by_name;
  const auto add = [&](const Step& step) {
    StepOverview& all = by_name[bare_step(step.name)];
    const StepParts parts = step.parts();
    ++all.ranks;
    all.longest_ns = std::max(all.longest_ns, static_cast<double>(step.measures.dur_ns));
    all.at_most_ns = std::max(all.at_most_ns,
                              static_cast<double>(step.measures.dur_ns + step.measures.unknown_preparing_ns +
                                                  step.measures.tail_ns));
    all.computing_ns += static_cast<double>(parts.computing_ns);
    all.exposed_ns += static_cast<double>(parts.exposed_ns);
    all.free_ns += static_cast<double>(parts.free_ns);
    all.preparing_ns += static_cast<double>(parts.preparing_ns);
  };
  for (const CaptureOverview* const capture : captures) std::ranges::for_each(capture->steps, add);
  StepNames names;
  for (const auto& [name, all] : by_name) names.push_back(name);
  std::vector<StepOverview> steps;
  for (const std::optional<std::string>& name : in_step_order(names)) {
    StepOverview& step = steps.emplace_back(by_name[name]);
    step.name = name;
    for (double* const sum : {&step.computing_ns, &step.exposed_ns, &step.free_ns, &step.preparing_ns})
      *sum /= static_cast<double>(step.ranks);
  }
  return steps;
}

Overview overview_of(const std::vector<const RankCapture*>& captures,
                     std::span<const RankStep> imported_steps, std::span<const Warning> warnings) {
  Overview overview;
  for (const RankCapture* const capture : captures)
    overview.captures.push_back(overview_of_capture(*capture));
  if (!imported_steps.empty() && !has_warning(warnings, WarningCode::kStaleClusterOutput) &&
      !is_of_other_run(imported_steps, captures))
    add_imported_steps(imported_steps, overview.captures);
  std::vector<const CaptureOverview*> all;
  all.reserve(overview.captures.size());
  for (const CaptureOverview& capture : overview.captures) all.push_back(&capture);
  overview.steps = steps_of_run(all);
  add_kernels(overview);
  add_peaks(overview);
  return overview;
}

Overview overview_of(std::span<const RankCapture> captures, std::span<const RankStep> imported_steps,
                     std::span<const Warning> warnings) {
  std::vector<const RankCapture*> all(captures.size());
  std::ranges::transform(captures, all.begin(), [](const RankCapture& capture) { return &capture; });
  return overview_of(all, imported_steps, warnings);
}

Overview overview_of(const Profile& profile) {
  std::vector<RankStep> imported_steps;
  for (const Cluster& cluster : profile.clusters) {
    if (cluster.is_imported())
      imported_steps.insert(imported_steps.end(), cluster.rank_steps.begin(), cluster.rank_steps.end());
  }
  return overview_of(profile.captures, imported_steps, profile.warnings);
}

}  // namespace ascendtool::profile
