#include "profile/advice/exposed_calls.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <unordered_map>

#include "base/text/text.h"
#include "profile/model/numbers.h"
#include "profile/model/ranks.h"

namespace ascendtool::profile {
namespace {

/// An RDMA packet that was lost is sent again after this long.
constexpr std::int64_t kRetransmissionNs = 4'000'000'000;

struct OwnCall {
  std::string name;
  std::string hash;
  bool is_p2p = false;
  bool uses_rdma = false;
  std::int64_t start_ns = 0, elapsed_ns = 0, transit_ns = 0, wait_ns = 0, bytes = 0;

  std::int64_t least_ns = 0;  ///< among the ranks that have this call
  std::optional<Rank> late_rank;
  std::size_t ranks = 1;
  double exposed_ns = 0;
};

struct OwnCalls {
  std::vector<OwnCall> all;
  std::unordered_map<std::string, std::size_t> places;  ///< by step, name and group
};

constexpr std::string_view kCallKey = "ifnull(step, '') || ' ' || name || '@' || ifnull(group_hash, '')";

/// A rank without calls of its own may have some in an output of msprof-analyze.
struct CallTable {
  std::string_view name;
  std::string own;     ///< the condition for the subject's rows
  std::string others;  ///< the condition for the other ranks' rows
};

CallTable call_table_of(const ProfiledRun& run, const RankCapture& capture) {
  const RunRank& subject = run.ranks[run.subject];
  const std::int64_t cluster = run.cluster_id.value_or(-1);
  if (!capture.communication) {
    const Rank rank = subject.rank.value_or(-1);
    return {"imported_communication", fmt::format("cluster = {} AND rank = {}", cluster, rank),
            fmt::format("cluster = {} AND rank <> {}", cluster, rank)};
  }
  return {"communication", fmt::format("entry = {}", subject.stored->id),
          fmt::format("entry IN (SELECT entry FROM cluster_rank WHERE cluster = {} AND entry <> {})", cluster,
                      subject.stored->id)};
}

OwnCalls read_own_calls(sql::Database& catalogue, const CallTable& table) {
  OwnCalls calls;
  sql::Statement row = catalogue.prepare(fmt::format(
      "SELECT {}, name, group_hash, class = 'p2p', elapsed_ns >= {} AND transports LIKE '%RDMA%', start_ns, "
      "elapsed_ns, transit_ns, wait_ns, bytes FROM {} WHERE {} AND name NOT LIKE 'Total%'",
      kCallKey, kRetransmissionNs, table.name, table.own));
  const auto at = [&](int column) {
    return std::clamp<std::int64_t>(row.integer(column).value_or(0), 0, kLargestNs);
  };
  while (row.next()) {
    calls.places[std::string(row.text(0))] = calls.all.size();
    calls.all.push_back({std::string(row.text(1)), std::string(row.text(2)), at(3) != 0, at(4) != 0, at(5),
                         at(6), at(7), at(8), at(9), at(6)});
  }
  return calls;
}

void add_other_ranks(sql::Database& catalogue, const CallTable& table, OwnCalls& calls) {
  sql::Statement row =
      catalogue.prepare(fmt::format("SELECT {0}, elapsed_ns, rank FROM {1} WHERE {2} AND group_hash IN "
                                    "(SELECT group_hash FROM {1} WHERE {3})",
                                    kCallKey, table.name, table.others, table.own));
  for (std::string key; row.next();) {
    const auto place = calls.places.find(key = row.text(0));
    if (place == calls.places.end()) continue;
    OwnCall& call = calls.all[place->second];
    ++call.ranks;
    if (const std::int64_t elapsed_ns = row.integer(1).value_or(0);
        elapsed_ns > 0 && elapsed_ns < call.least_ns)
      std::tie(call.least_ns, call.late_rank) = std::pair(elapsed_ns, row.integer(2));
  }
}

/// Gives each call the exposed time of the task that started with it. Returns the time that no call took.
double match_tasks(const RankScan& scan, std::vector<OwnCall>& calls) {
  constexpr std::int64_t kLargestOffsetNs = 20 * kTableErrorNs;
  std::ranges::sort(calls, {},
                    [](const OwnCall& call) { return std::tie(call.start_ns, call.name, call.hash); });
  double unmatched_ns = 0;
  for (const ExposedCall& task : scan.calls) {
    const auto distance = [&](const OwnCall& call) {
      return std::abs(static_cast<double>(call.start_ns - task.time.start_ns)) +
             std::abs(static_cast<double>(call.elapsed_ns - (task.time.end_ns - task.time.start_ns)));
    };
    const auto first =
        std::ranges::lower_bound(calls, task.time.start_ns - kLargestOffsetNs, {}, &OwnCall::start_ns);
    const auto end =
        std::ranges::upper_bound(calls, task.time.start_ns + kLargestOffsetNs, {}, &OwnCall::start_ns);
    const auto call = std::ranges::min_element(first, end, {}, distance);
    (call == end ? unmatched_ns : call->exposed_ns) += static_cast<double>(task.exposed_ns);
  }
  return unmatched_ns;
}

/// Without the calls' tasks, each call is taken to be as exposed as all of them together.
double spread_evenly(double exposed_ns, std::vector<OwnCall>& calls) {
  double elapsed_ns = 0;
  for (const OwnCall& call : calls) elapsed_ns += static_cast<double>(call.elapsed_ns);
  const double share = elapsed_ns > 0 ? std::min(exposed_ns / elapsed_ns, 1.0) : 0;
  for (OwnCall& call : calls) call.exposed_ns = share * static_cast<double>(call.elapsed_ns);
  return exposed_ns - share * elapsed_ns;
}

struct GroupFacts {
  std::string name;
  std::size_t members = 0;
};

/// The matrix of links shows members that the metadata and the input lack.
std::map<std::string, GroupFacts> read_group_facts(sql::Database& catalogue, const ProfiledRun& run,
                                                   const RankCapture& capture, const OwnCalls& calls) {
  std::map<std::string, GroupFacts> facts;
  for (const OwnCall& call : calls.all) facts.try_emplace(call.hash);
  sql::Statement row =
      catalogue.prepare("SELECT group_hash, name, ranks FROM cluster_group WHERE cluster = ?");
  for (row.bind(run.cluster_id); row.next();) {
    if (const auto own = facts.find(std::string(row.text(0))); own != facts.end())
      own->second = {std::string(row.text(1)), parse_ranks(row.text(2)).size()};
  }
  for (const ProcessGroup& group : capture.metadata.groups) {
    if (!group.ranks.empty()) facts[group_hash(group.id)] = {group.name, group.ranks.size()};
  }
  std::map<std::string, std::set<std::int64_t>> ends;
  for (const Link& link : capture.links) ends[link.key.group].insert({link.source, link.target});
  for (const auto& [hash, places] : ends) facts[hash].members = std::max(facts[hash].members, places.size());
  return facts;
}

/// Returns nothing if the profile does not show it.
std::optional<std::int64_t> transfer_ns_of(const OwnCall& call, std::size_t members) {
  if (call.ranks >= std::max<std::size_t>(call.is_p2p ? 2 : members, 2)) return call.least_ns;
  if (call.transit_ns > 0) return std::min(call.transit_ns, call.least_ns);
  if (call.wait_ns > 0) return std::clamp<std::int64_t>(call.elapsed_ns - call.wait_ns, 0, call.least_ns);
  return std::nullopt;
}

void keep_longer(std::optional<Interval>& longest, Interval time) {
  if (!longest || time.end_ns - time.start_ns > longest->end_ns - longest->start_ns) longest = time;
}

/// Waiting comes first in a call, so kernels that run beside the call hide that before they hide the
/// transfer.
void add_call(const OwnCall& call, std::size_t members, double steps, ExposedGroup& group) {
  const std::optional<std::int64_t> transfer_ns = transfer_ns_of(call, members);
  const double moving_ns =
      std::min(call.exposed_ns, static_cast<double>(transfer_ns.value_or(call.least_ns)));
  const double wait_ns = call.exposed_ns - moving_ns;
  (transfer_ns ? group.transfer_ns : group.unsplit_ns) += moving_ns / steps;
  group.wait_ns += wait_ns / steps;
  group.hidden_ns += std::max(static_cast<double>(call.elapsed_ns) - call.exposed_ns, 0.0) / steps;
  group.is_p2p = group.is_p2p || call.is_p2p;
  group.calls += 1 / steps;
  group.bytes += static_cast<double>(call.bytes) / steps;
  group.ns_by_kind[std::string(kind_of_call(call.name))] += moving_ns;
  group.members = std::max(group.members, members);
  if (!call.is_p2p && members > call.ranks)
    group.missing_members = std::max(group.missing_members, members - call.ranks);
  if (call.late_rank) group.wait_by_late_rank[*call.late_rank] += wait_ns;
  if (std::ranges::count(group.hashes, call.hash) == 0) group.hashes.push_back(call.hash);
  const std::int64_t end_ns = call.start_ns + call.elapsed_ns;
  const std::int64_t moving_from_ns = end_ns - static_cast<std::int64_t>(moving_ns);
  keep_longer(group.longest_transfer, {moving_from_ns, end_ns});
  keep_longer(group.longest_wait, {moving_from_ns - static_cast<std::int64_t>(wait_ns), moving_from_ns});
  if (call.uses_rdma && call.transit_ns >= kRetransmissionNs && call.least_ns >= kRetransmissionNs) {
    ++group.retransmissions;
    group.retransmission_ns += moving_ns / steps;
  }
}

}  // namespace

std::vector<ExposedGroup> split_exposed_calls(sql::Database& catalogue, const ProfiledRun& run,
                                              const RankCapture& capture, const RankScan& scan) {
  const CallTable table = call_table_of(run, capture);
  OwnCalls calls = read_own_calls(catalogue, table);
  if (run.cluster_id && !calls.all.empty()) add_other_ranks(catalogue, table, calls);
  std::map<std::string, GroupFacts> facts = read_group_facts(catalogue, run, capture, calls);
  const double table_ns = run.ranks[run.subject].mean_ns([](const Step& step) { return step.exposed_ns(); });
  const double rest_ns =
      scan.calls.empty() ? spread_evenly(table_ns * scan.steps, calls.all) : match_tasks(scan, calls.all);
  std::map<std::pair<std::string, bool>, ExposedGroup> by_name;
  for (const OwnCall& call : calls.all) {
    const GroupFacts& own = facts[call.hash];
    add_call(call, own.members, scan.steps, by_name[{own.name, call.is_p2p}]);
  }
  if (rest_ns >= 1) by_name[{"", false}].unsplit_ns += rest_ns / scan.steps;
  std::vector<ExposedGroup> groups;
  for (auto& [key, group] : by_name) {
    group.name = key.first;
    groups.push_back(std::move(group));
  }
  return groups;
}

}  // namespace ascendtool::profile
