#include "profile/analysis/overview.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/stable_sort.h"
#include "profile/model/numbers.h"

namespace ascendtool::profile {
namespace {

std::vector<StepOverview> steps_of(const std::vector<const RankCapture*>& captures,
                                   std::span<const RankStep> imported_steps) {
  std::map<std::optional<std::string>, StepOverview> by_name;
  const auto add = [&](const Step& step) {
    StepOverview& all = by_name[bare_step(step.name)];
    const auto ns = [&](Step::Time which) { return static_cast<double>(step.ns(which)); };
    const auto exposed_ns = static_cast<double>(step.exposed_ns());
    ++all.ranks;
    all.longest_ns =
        std::max(all.longest_ns, ns(Step::kComputing) + exposed_ns + ns(Step::kFree) + ns(Step::kPreparing));
    all.computing_ns += ns(Step::kComputing);
    all.exposed_ns += exposed_ns;
    all.free_ns += ns(Step::kFree);
    all.preparing_ns += ns(Step::kPreparing);
  };
  std::set<std::optional<Rank>> ranks_with_steps;
  for (const RankCapture* const capture : captures) {
    std::ranges::for_each(capture->steps, add);
    if (!capture->steps.empty()) ranks_with_steps.insert(capture->rank);
  }
  for (const RankStep& row : imported_steps) {
    if (!ranks_with_steps.contains(row.rank)) add(row.step);
  }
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

void add_kernels(const std::vector<const RankCapture*>& captures, Overview& overview) {
  std::map<std::string, KernelTotal> by_type;
  for (const RankCapture* const capture : captures) {
    if (capture->kernels.empty()) continue;
    ++overview.kernel_captures;
    overview.kernel_steps += std::max<std::size_t>(capture->steps.size(), 1);
    for (const KernelTotal& own : capture->kernels) {
      KernelTotal& all = by_type[own.type];
      all = {own.type, all.count + own.count, add_clamped(all.total_ns, own.total_ns)};
    }
  }
  for (auto& [type, total] : by_type) overview.kernels.push_back(std::move(total));
  sort_stably(overview.kernels, std::greater(), &KernelTotal::total_ns);
}

}  // namespace

Overview overview_of(const std::vector<const RankCapture*>& captures,
                     std::span<const RankStep> imported_steps) {
  Overview overview{steps_of(captures, imported_steps)};
  add_kernels(captures, overview);
  for (const RankCapture* const capture : captures) {
    if (!capture->memory) continue;
    if (capture->memory->peak_reserved_bytes > overview.peak_reserved_bytes)
      overview.peak_memory_rank = capture->rank;
    overview.peak_allocated_bytes =
        std::max(overview.peak_allocated_bytes, capture->memory->peak_allocated_bytes);
    overview.peak_reserved_bytes =
        std::max(overview.peak_reserved_bytes, capture->memory->peak_reserved_bytes);
  }
  return overview;
}

Overview overview_of(std::span<const RankCapture> captures, std::span<const RankStep> imported_steps) {
  std::vector<const RankCapture*> all(captures.size());
  std::ranges::transform(captures, all.begin(), [](const RankCapture& capture) { return &capture; });
  return overview_of(all, imported_steps);
}

Overview overview_of(const Profile& profile) {
  std::vector<RankStep> imported_steps;
  for (const Cluster& cluster : profile.clusters) {
    if (cluster.is_imported())
      imported_steps.insert(imported_steps.end(), cluster.rank_steps.begin(), cluster.rank_steps.end());
  }
  return overview_of(profile.captures, imported_steps);
}

}  // namespace ascendtool::profile
