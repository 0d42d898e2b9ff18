#include "profile/analysis/cluster_steps.h"

#include <algorithm>
#include <map>

#include "profile/analysis/described_run.h"
#include "profile/analysis/step_lengths.h"

namespace ascendtool::profile {
namespace {

void take_measures_of(const RankCapture& capture, std::span<Step> steps) {
  for (Step& step : steps) {
    const auto own = std::ranges::find_if(capture.steps, [&](const Step& other) {
      return bare_step(other.name) == bare_step(step.name) && has_same_times(other, step);
    });
    if (own == capture.steps.end()) continue;
    const std::int64_t bubble_ns = std::max(step.measures.bubble_ns, own->measures.bubble_ns);
    step.measures = own->measures;
    step.measures.bubble_ns = bubble_ns;
  }
}

}  // namespace

void measure_imported_steps(Cluster& cluster, Source source, std::span<const RankCapture> captures) {
  std::map<Rank, std::vector<Step*>> rows;
  for (RankStep& row : cluster.rank_steps) rows[row.rank].push_back(&row.step);
  std::map<Rank, std::vector<const Call*>> rank_calls;
  for (const auto& [rank, call] : cluster.imported_calls) rank_calls[rank].push_back(&call);
  std::vector<ProcessGroup> groups;
  groups.reserve(cluster.groups.size());
  for (const CommunicationGroup& group : cluster.groups) groups.push_back({group.id, group.name});
  for (const auto& [rank, own] : rows) {
    std::vector<Step> steps;
    for (const Step* const step : own) steps.push_back(*step);
    std::vector<Call> calls;
    for (const Call* const call : rank_calls[rank]) calls.push_back({call->key, call->times});
    measure_steps(steps, {.source = source, .calls = calls, .groups = groups});
    if (cluster.capture_of_rank.contains(rank))
      take_measures_of(captures[cluster.capture_of_rank.at(rank)], steps);
    for (std::size_t i = 0; i < steps.size(); ++i) own[i]->measures = steps[i].measures;
  }
  measure_stage_steps(cluster);
}

void measure_stage_steps(Cluster& cluster) {
  if (cluster.stage_steps.empty()) return;
  std::multimap<std::pair<Rank, std::optional<std::string>>, const StepMeasures*> by_rank;
  for (const RankStep& row : cluster.rank_steps)
    by_rank.emplace(std::pair(row.rank, row.step.name), &row.step.measures);
  for (auto& [ranks, step] : cluster.stage_steps) {
    StepMeasures& most = step.measures = {.bubble_ns = step.ns(Step::kBubble)};
    for (const Rank rank : ranks) {
      for (auto [row, end] = by_rank.equal_range({rank, step.name}); row != end; ++row) {
        const StepMeasures& own = *row->second;
        most = {std::max(most.dur_ns, own.dur_ns),
                std::max(most.idle_preparing_ns, own.idle_preparing_ns),
                std::max(most.unknown_preparing_ns, own.unknown_preparing_ns),
                std::max(most.bubble_ns, own.bubble_ns),
                std::max(most.exchange_ns, own.exchange_ns),
                std::max(most.tail_ns, own.tail_ns)};
      }
    }
  }
}

}  // namespace ascendtool::profile
