#include "profile/viewer/cluster/lateness.h"

#include <algorithm>

#include "base/stable_sort.h"
#include "base/text/text.h"

namespace ascendtool::profile::viewer {
namespace {

constexpr std::size_t kMaxRanks = 3;
constexpr std::size_t kMaxCalls = 3;

bool is_uneven(const GroupCall& call) { return call.is_p2p || contains(lower_case(call.name), "alltoallv"); }

}  // namespace

std::vector<LateCall> late_calls_of(const Traffic& traffic, const TrafficChoice& choice, Rank rank) {
  std::vector<LateCall> calls;
  for (const TrafficGroup& group : traffic.groups(choice)) {
    if (!std::ranges::binary_search(group.ranks, rank)) continue;
    for (const GroupCall& call : group.calls) {
      const CallPart* const part = call.part_of(rank);
      if (part != nullptr && choice.has(call) && !call.is_p2p && part->elapsed_ns < call.longest_ns)
        calls.push_back({&group, &call, part});
    }
  }
  sort_stably(calls, std::greater(), &LateCall::late_ns);
  return calls;
}

std::optional<std::vector<SlowRank>> slowest_ranks(const Traffic& traffic, const TrafficChoice& choice) {
  std::map<Rank, std::int64_t> totals_ns;
  std::int64_t longest_ns = 0;
  for (const TrafficGroup& group : traffic.groups(choice)) {
    for (const GroupCall& call : group.calls) {
      if (!choice.has(call)) continue;
      if (is_uneven(call)) return std::nullopt;
      for (const CallPart& part : call.parts) {
        std::int64_t& total_ns = totals_ns[part.rank];
        total_ns = add_clamped(total_ns, part.elapsed_ns);
        longest_ns = std::max(longest_ns, total_ns);
      }
    }
  }
  std::vector<SlowRank> slowest;
  for (const auto& [rank, total_ns] : totals_ns) {
    const std::int64_t late_ns = longest_ns - total_ns;
    if (late_ns > 0 && late_ns >= longest_ns / 10) slowest.push_back({rank, total_ns, late_ns});
  }
  sort_stably(slowest, std::greater(), &SlowRank::late_ns);
  slowest.resize(std::min(slowest.size(), kMaxRanks));
  for (SlowRank& slow : slowest) {
    slow.worst_calls = late_calls_of(traffic, choice, slow.rank);
    slow.worst_calls.resize(std::min(slow.worst_calls.size(), kMaxCalls));
  }
  return slowest;
}

}  // namespace ascendtool::profile::viewer
