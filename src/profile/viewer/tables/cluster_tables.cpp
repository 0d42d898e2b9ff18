#include "profile/viewer/tables/cluster_tables.h"

#include <algorithm>
#include <unordered_map>

#include "profile/model/capture.h"
#include "profile/viewer/cluster/lateness.h"

namespace ascendtool::profile::viewer {
namespace {

constexpr auto kTimeColumns =
    std::to_array<std::string_view>({"total_ns", "preparing_ns", "pure_computing_ns", "overlapped_ns",
                                     "exposed_ns", "free_ns", "computing_ns", "communication_ns"});

/// Averages rows of the step table, in which a rank has one row for each step and device.
class MeanTimes {
 public:
  void add(const Step& step) {
    const StepParts parts = step.parts();
    const std::int64_t overlapped =
        std::min(parts.computing_ns,
                 step.times_us[Step::kOverlapped]
                     ? step.ns(Step::kOverlapped)
                     : std::max<std::int64_t>(step.ns(Step::kCommunication) - step.exposed_ns(), 0));
    const std::array<std::int64_t, kTimeColumns.size()> own{
        step.measures.dur_ns,
        parts.preparing_ns,
        parts.computing_ns - overlapped,
        overlapped,
        parts.exposed_ns,
        parts.free_ns,
        parts.computing_ns,
        step.ns(Step::kCommunication) + step.measures.exchange_ns.value_or(0)};
    for (std::size_t i = 0; i < own.size(); ++i) sums_ns_[i] += static_cast<double>(own[i]);
    ++rows_;
  }

  std::vector<sql::Value> after(std::vector<sql::Value> cells) const {
    for (const double sum_ns : sums_ns_) cells.emplace_back(sum_ns / rows_);
    return cells;
  }

 private:
  std::array<double, kTimeColumns.size()> sums_ns_{};
  double rows_ = 0;
};

ResultTable times_table(std::vector<std::string> names) {
  names.insert(names.end(), kTimeColumns.begin(), kTimeColumns.end());
  return ResultTable(std::move(names));
}

struct CallSum {
  CallPart sum;
  std::int64_t count = 0;

  void add(const CallPart& part) {
    if (count == 0) sum.start_ns = part.start_ns;
    ++count;
    for (const auto time : {&CallPart::elapsed_ns, &CallPart::transit_ns, &CallPart::wait_ns,
                            &CallPart::sync_ns, &CallPart::idle_ns})
      sum.*time = add_clamped(sum.*time, part.*time);
    sum.sdma.add(part.sdma);
    sum.rdma.add(part.rdma);
  }
};

double share_beside_transit(std::int64_t ns, const CallPart& part) {
  return rounded_ratio(static_cast<double>(ns),
                       static_cast<double>(ns) + static_cast<double>(part.transit_ns));
}

sql::Value rate_of(const Transfer& transfer) {
  return transfer.dur_ns > 0 ? sql::Value(transfer.gb_per_s()) : sql::Value();
}

}  // namespace

ResultTable rank_times(const Cluster& cluster, const std::optional<std::string>& step) {
  std::map<Rank, MeanTimes> by_rank;
  for (const RankStep& row : cluster.rank_steps) {
    if (!step || bare_step(row.step.name).value_or("") == *step) by_rank[row.rank].add(row.step);
  }
  std::map<Rank, sql::Value> stages;
  for (std::int64_t stage = 0; stage < std::ssize(cluster.stages); ++stage) {
    for (const Rank rank : cluster.stages[stage]) stages[rank] = stage;
  }
  ResultTable table = times_table({"rank", "stage"});
  for (const auto& [rank, times] : by_rank) table.add_row(times.after({rank, stages[rank]}));
  return table;
}

ResultTable rank_steps(const Cluster& cluster, Rank rank) {
  std::map<std::optional<std::string>, MeanTimes> by_step;
  StepNames names;
  for (const RankStep& row : cluster.rank_steps) {
    if (row.rank == rank) by_step[names.emplace_back(bare_step(row.step.name))].add(row.step);
  }
  ResultTable table = times_table({"step"});
  for (const auto& name : in_step_order(names))
    table.add_row(by_step[name].after({name ? std::string_view(*name) : ""}));
  return table;
}

ResultTable late_calls_table(const ListedCluster& cluster, const Traffic& traffic,
                             const TrafficChoice& choice, Rank rank) {
  ResultTable table(
      {"name", "step", "group", "late_ns", "elapsed_ns", "longest_ns", "_entry", "_start_ns", "_dur_ns"});
  for (const LateCall& late : late_calls_of(traffic, choice, rank)) {
    table.add(late.call->name, late.call->step, late.group->hash, late.late_ns(), late.part->elapsed_ns,
              late.call->longest_ns, cluster.entry_id_of(rank), late.part->start_ns, late.part->elapsed_ns);
  }
  return table;
}

ResultTable calls_table(const Traffic& traffic, const TrafficChoice& choice) {
  ResultTable table({"name", "step", "ranks", "longest_ns", "shortest_ns", "spread_ns", "last_rank"});
  for (const TrafficGroup& group : traffic.groups(choice)) {
    for (const GroupCall& call : group.calls) {
      if (!choice.has(call)) continue;
      const CallPart& last = *std::ranges::min_element(call.parts, {}, &CallPart::elapsed_ns);
      table.add(call.name, call.step, call.parts.size(), call.longest_ns, last.elapsed_ns,
                call.longest_ns - last.elapsed_ns,
                call.parts.size() > 1 ? sql::Value(last.rank) : sql::Value());
    }
  }
  return table;
}

ResultTable rank_calls(const ListedCluster& cluster, const Traffic& traffic, const TrafficChoice& choice,
                       const std::optional<std::string>& name) {
  std::unordered_map<Rank, CallSum> by_rank;
  for (const TrafficGroup& group : traffic.groups(choice)) {
    for (const GroupCall& call : group.calls) {
      if (!choice.has(call) || (name && call.name != name)) continue;
      for (const CallPart& part : call.parts) by_rank[part.rank].add(part);
    }
  }
  ResultTable table({"rank", "count", "elapsed_ns", "transit_ns", "sync_ns", "wait_ns", "idle_ns",
                     "wait_ratio", "sync_ratio", "sdma_gb_per_s", "rdma_gb_per_s", "_entry", "_start_ns",
                     "_name", "_dur_ns"});
  for (const auto& [rank, calls] : by_rank) {
    const CallPart& sum = calls.sum;
    // A GPU trace does not split its calls, and zeros would say that nobody waited.
    const bool is_split = std::max({sum.transit_ns, sum.sync_ns, sum.wait_ns, sum.idle_ns}) > 0;
    const auto part = [&](const sql::Value& value) { return is_split ? value : sql::Value(); };
    table.add(rank, calls.count, sum.elapsed_ns, part(sum.transit_ns), part(sum.sync_ns), part(sum.wait_ns),
              part(sum.idle_ns), part(share_beside_transit(sum.wait_ns, sum)),
              part(share_beside_transit(sum.sync_ns, sum)), rate_of(sum.sdma), rate_of(sum.rdma),
              cluster.entry_id_of(rank), name ? sum.start_ns : std::nullopt, name, sum.elapsed_ns);
  }
  return table.sorted({0});
}

}  // namespace ascendtool::profile::viewer
