// These rules explain the communication that no kernel hides.

#include <fmt/core.h>

#include <algorithm>

#include "base/text/text.h"
#include "profile/advice/rules.h"
#include "profile/model/numbers.h"
#include "profile/model/ranks.h"

namespace ascendtool::profile {
namespace {

/// The first row whose part is in a group's name decides. The names are Megatron's.
constexpr auto kGroupRemedies = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"embd",
     "The tied embedding is summed across stages. Untie it (--untie-embeddings-and-output-weights), or "
     "use more micro-batches, so that it comes less often."},
    {"dp",
     "Hide it behind the backward and forward passes (--overlap-grad-reduce --overlap-param-gather), or "
     "accumulate gradients over more micro-batches."},
    {"tp",
     "Keep this group inside one server and as small as memory allows, and overlap it with the products: "
     "on an NPU with torch_npu.npu_mm_all_reduce_base or MindSpeed's --use-ascend-mc2."},
    {"pp", "Use virtual pipeline stages, which let sends overlap with computing."},
    {"ep",
     "Keep the experts of a layer inside one server, and overlap the all-to-all with the shared experts."},
    {"exp",
     "Keep the experts of a layer inside one server, and overlap the all-to-all with the shared experts."},
    {"",
     "Start these calls earlier with async_op=True, so that kernels hide them. Otherwise send less: use "
     "bfloat16, or accumulate gradients over more steps."},
});

std::string group_text(const ExposedGroup& group) {
  if (!group.name.empty()) return " in the group " + group.name;
  return group.is_p2p ? " between pairs of ranks" : "";
}

template <class Key>
const Key& key_of_largest(const std::map<Key, double>& sums) {
  return std::ranges::max_element(sums, {}, [](const auto& one) { return one.second; })->first;
}

std::vector<std::string> transfer_evidence(const ExposedGroup& group, const Ledger& ledger) {
  std::vector<std::string> evidence{
      fmt::format("It runs alone for {}.", duration_text(group.transfer_ns + group.unsplit_ns))};
  if (group.calls > 0)
    evidence.push_back(fmt::format("A step has {}{}, with most time in {}. Kernels hide {} of their time.",
                                   rounded_count_of(group.calls, "call"),
                                   group.bytes > 0 ? fmt::format(" ({} in all)", size_text(group.bytes)) : "",
                                   key_of_largest(group.ns_by_kind),
                                   group.hidden_ns < 1e4 ? "none" : duration_text(group.hidden_ns)));
  if (group.unsplit_ns > group.transfer_ns / 10)
    evidence.push_back(fmt::format("The profile does not show how much of {} is waiting for other ranks.",
                                   duration_text(group.unsplit_ns)));
  for (const std::string name : {"HCCL_ALGO", "HCCL_RDMA_TC", "HCCL_RDMA_SL"}) {
    if (const std::string value = ledger.variable(name).value_or(""); !value.empty())
      evidence.push_back(fmt::format("{} is set to {}; check that it fits this network.", name, value));
  }
  return evidence;
}

AdviceItem exchange_item(Ledger& ledger) {
  const double time_ns = ledger.per_step(ledger.scan.exchange_ns);
  return {
      .rule = "expert_exchange",
      .title = "The exchange of tokens between experts is not hidden behind computing",
      .evidence = {fmt::format("Dispatch and combine kernels run alone for {}. That includes waiting for "
                               "other ranks.",
                               duration_text(time_ns))},
      .remedy =
          "Balance the experts, and overlap the exchange with the shared experts or a second micro-batch.",
      .saving_ns = std::exchange(ledger.exchange_left, 0),
      .is_upper_bound = true,
      .time_ns = time_ns};
}

/// A wait for another stage is a part of the pipeline's schedule, whichever group it is in.
bool is_bubble(const ExposedGroup& group, const ProfiledRun& run) {
  if (group.name.starts_with("pp")) return true;
  const Ranks* const stage = run.stage_of(run.ranks[run.subject].rank);
  if (stage == nullptr && run.cluster.slow_stages.empty()) return false;
  return group.is_p2p ||
         (!group.wait_by_late_rank.empty() && run.stage_of(key_of_largest(group.wait_by_late_rank)) != stage);
}

AdviceItem wait_item(ExposedGroup& group) {
  AdviceItem item{
      .rule = "wait", .is_upper_bound = true, .time_ns = group.wait_ns, .example = group.longest_wait};
  item.evidence = {fmt::format("The calls{} wait for {} before they move data.", group_text(group),
                               duration_text(group.wait_ns))};
  item.saving_ns = std::exchange(group.wait_ns, 0);
  if (group.missing_members > 0) {
    item.rule = "missing_rank";
    item.title = "The step waits for a rank that is not in this profile";
    item.evidence.push_back(
        fmt::format("The group has {} members, and the profile lacks {}. Until this wait is gone, "
                    "a faster rank here only waits longer.",
                    group.members, group.missing_members));
    item.remedy =
        "Profile all ranks, and pass them together. Check also that all start the profiler at the same step.";
  } else if (group.wait_by_late_rank.empty()) {
    item.title = "The step waits for other ranks" + group_text(group);
    item.remedy = "Profile all ranks, and pass them together.";
  } else {
    const Rank late = key_of_largest(group.wait_by_late_rank);
    item.title = fmt::format("The step waits for other ranks{}, mostly for rank {}", group_text(group), late);
    item.remedy = fmt::format("See what delays that rank: run advise with --rank {}.", late);
  }
  return item;
}

/// Returns the time that the link would not have needed at its peers' bandwidth, by group.
std::map<std::string, double> lost_ns_by_group(const SlowLink& link, Ledger& ledger) {
  std::map<std::string, double> lost;
  sql::Statement row = ledger.store.catalogue().prepare(
      "SELECT group_hash, total(max(dur_ns - bytes / ?, 0)) FROM link WHERE cluster = ? AND source = ? AND "
      "target = ? AND transport = ? AND NOT is_sample AND name NOT LIKE 'Total%' GROUP BY 1");
  for (row.bind(link.typical_gb_per_s, ledger.run.cluster_id, link.source, link.target, link.transport);
       row.next();)
    lost[std::string(row.text(0))] = ledger.per_step(row.real(1).value_or(0));
  return lost;
}

/// The subject feels a slow link as a long transfer if it is in that group, and as waiting if it is not.
double take_for_link(const SlowLink& link, Ledger& ledger) {
  double taken_ns = 0;
  for (const auto& [hash, lost_ns] : lost_ns_by_group(link, ledger)) {
    double own_ns = 0;
    for (ExposedGroup& group : ledger.groups_left) {
      if (std::ranges::count(group.hashes, hash) > 0) own_ns += take(group.transfer_ns, lost_ns - own_ns);
    }
    taken_ns += own_ns + ledger.take_waiting(lost_ns - own_ns);
  }
  return taken_ns;
}

}  // namespace

/// Slow links run at the same time, so only the worst is measured.
AdviceItems slow_links(Ledger& ledger) {
  constexpr std::size_t kLinksNamed = 4;
  const std::vector<SlowLink>& links = ledger.run.cluster.slow_links;
  if (links.empty()) return {};
  const SlowLink& worst = *std::ranges::min_element(links, {}, &SlowLink::share_of_typical);
  AdviceItem item{
      .rule = "slow_link",
      .title =
          fmt::format("The {} link from rank {} to rank {} reaches {:.1f} GB/s, and its peers {:.1f} GB/s",
                      worst.transport, worst.source, worst.target, worst.gb_per_s, worst.typical_gb_per_s),
      .remedy = "Check the cables, ports and error counters of these ranks, for RDMA with hccn_tool.",
      .is_upper_bound = true,
      .is_always_listed = true};
  std::vector<std::string> names;
  for (const SlowLink& link : links) {
    names.push_back(fmt::format("{} to {}", link.source, link.target));
    item.ranks.insert(item.ranks.end(), {link.source, link.target});
  }
  item.ranks = sorted_distinct(std::move(item.ranks));
  item.evidence = {
      fmt::format("It is slow in {} of {}.", worst.steps.size(), count_of(worst.judged_steps, "step"))};
  if (links.size() > 1)
    item.evidence.push_back(fmt::format("The slow links are {}.", list_first(names, kLinksNamed)));
  if (const double saving_ns = take_for_link(worst, ledger); saving_ns > 0) item.saving_ns = saving_ns;
  return {item};
}

AdviceItems retransmissions(Ledger& ledger) {
  AdviceItems items;
  for (ExposedGroup& group : ledger.groups_left) {
    if (group.retransmissions == 0) continue;
    items.push_back({.rule = "retransmission",
                     .title = "RDMA seems to send lost packets again" + group_text(group),
                     .evidence = {fmt::format("{} took 4 s or more on every rank, which is RDMA's timeout.",
                                              count_of(group.retransmissions, "call"))},
                     .remedy =
                         "Make HCCL_RDMA_TC and HCCL_RDMA_SL agree with the switch's flow control, and check "
                         "the ports' error counters with hccn_tool.",
                     .saving_ns = take(group.transfer_ns, group.retransmission_ns),
                     .example = group.longest_transfer,
                     .is_always_listed = true});
  }
  return items;
}

AdviceItems exposed_transfers(Ledger& ledger) {
  AdviceItems items;
  for (ExposedGroup& group : ledger.groups_left) {
    const double time_ns = group.transfer_ns + group.unsplit_ns;
    if (time_ns <= 0) continue;
    const auto* const remedy = std::ranges::find_if(
        kGroupRemedies, [&](const auto& one) { return contains(group.name, one.first); });
    items.push_back(
        {.rule = "transfer",
         .title = fmt::format("Communication{} is not hidden behind computing", group_text(group)),
         .evidence = transfer_evidence(group, ledger),
         .remedy = std::string(remedy->second),
         .saving_ns = time_ns,
         .is_upper_bound = true,
         .time_ns = time_ns,
         .example = group.longest_transfer});
    if (group.unsplit_ns > group.transfer_ns) {
      items.back().title += ", or waits for other ranks";
      items.back().remedy.insert(
          0,
          ledger.for_device("First profile all ranks at Level1, to see how much is waiting. For the rest: ",
                            "First profile all ranks, to see how much is waiting. For the rest: "));
    }
    group.transfer_ns = group.unsplit_ns = 0;
  }
  if (ledger.exchange_left > 0) items.push_back(exchange_item(ledger));
  return items;
}

AdviceItems synchronised_batch_norms(Ledger& ledger) {
  constexpr std::int64_t kFewestCalls = 20;
  if (ledger.scan.sync_batch_norms < kFewestCalls) return {};
  const double count = ledger.per_step(static_cast<double>(ledger.scan.sync_batch_norms));
  return {{.rule = "sync_batch_norm",
           .title = fmt::format("SyncBatchNorm makes all ranks meet {} in a step", times_text(count)),
           .evidence = {"Its time is a part of the communication and the waiting."},
           .remedy = "Use torch.nn.BatchNorm2d in its place, if each rank's batch is large enough.",
           .count = count,
           .is_always_listed = true}};
}

AdviceItems waits_for_ranks(Ledger& ledger) {
  AdviceItems items;
  AdviceItem bubble{.rule = "bubble",
                    .title = "This stage waits for the other stages of the pipeline",
                    .remedy = "Use more micro-batches in a step, or virtual pipeline stages.",
                    .saving_ns = 0,
                    .is_upper_bound = true};
  std::map<std::string, double> bubble_by_group;
  for (ExposedGroup& group : ledger.groups_left) {
    if (group.wait_ns <= 0) continue;
    if (!is_bubble(group, ledger.run)) {
      items.push_back(wait_item(group));
      continue;
    }
    if (group.wait_ns > *bubble.saving_ns) bubble.example = group.longest_wait;
    bubble_by_group[group.name.empty() ? "unnamed" : group.name] += group.wait_ns;
    *bubble.saving_ns += std::exchange(group.wait_ns, 0);
  }
  if (bubble_by_group.empty()) return items;
  bubble.time_ns = bubble.saving_ns;
  bubble.evidence = {fmt::format("By group, it waits in {}.", largest_text(bubble_by_group))};
  items.push_back(std::move(bubble));
  return items;
}

}  // namespace ascendtool::profile
