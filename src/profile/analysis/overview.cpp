#include "profile/analysis/overview.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/stable_sort.h"
#include "profile/analysis/described_run.h"
#include "profile/model/numbers.h"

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
                           .kernel_order = capture.kernel_order,
                           .memory = capture.memory.value_or(MemorySummary()),
                           .warnings = capture.warnings};
  if (!capture.steps.empty()) overview.device = capture.steps.front().device;
  if (!capture.devices.empty()) overview.device = capture.devices.front();
  if (capture.timeline) {
    const auto& slices = capture.timeline->slices_by_process;
    if (const auto tasks = slices.find("Ascend Hardware"); tasks != slices.end())
      overview.device_tasks = tasks->second;
  }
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
  std::map<std::string, KernelTotal> by_type;
  for (const CaptureOverview& capture : overview.captures) {
    overview.kernel_captures += capture.kernels.empty() ? 0 : 1;
    for (const KernelTotal& own : capture.kernels) {
      KernelTotal& all = by_type[own.type];
      all = {own.type, all.count + own.count, add_clamped(all.total_ns, own.total_ns)};
    }
  }
  for (auto& [type, total] : by_type) overview.kernels.push_back(std::move(total));
  sort_stably(overview.kernels, std::greater(), &KernelTotal::total_ns);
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

double time_ns_of(const Step& step) {
  return static_cast<double>(step.ns(Step::kComputing) + step.exposed_ns() + step.ns(Step::kFree) +
                             step.ns(Step::kPreparing));
}

std::vector<StepOverview> steps_of_run(const std::vector<const CaptureOverview*>& captures) {
  std::map<std::optional<std::string>, StepOverview> by_name;
  const auto add = [&](const Step& step) {
    StepOverview& all = by_name[bare_step(step.name)];
    const auto ns = [&](Step::Time which) { return static_cast<double>(step.ns(which)); };
    ++all.ranks;
    all.longest_ns = std::max(all.longest_ns, time_ns_of(step));
    all.computing_ns += ns(Step::kComputing);
    all.exposed_ns += static_cast<double>(step.exposed_ns());
    all.free_ns += ns(Step::kFree);
    all.preparing_ns += ns(Step::kPreparing);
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
