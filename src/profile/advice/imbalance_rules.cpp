// These rules say why a rank or a stage is slower than its peers. The import has found which ones are.

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "base/text/text.h"
#include "profile/advice/idle_causes.h"
#include "profile/advice/rules.h"
#include "profile/model/numbers.h"
#include "profile/model/ranks.h"

namespace ascendtool::profile {
namespace {

double mean_delay_ns(const Delay& delay) {
  return static_cast<double>(delay.delay_ns) /
         static_cast<double>(std::max<std::size_t>(delay.judged_steps, 1));
}

bool has_peer_kernels(const Ledger& ledger) {
  return ledger.scan.has_kernels() && ledger.peer_scan != nullptr && ledger.peer_scan->has_kernels();
}

Rank peer_rank_of(const Ledger& ledger) { return ledger.run.ranks[*ledger.run.peer].rank.value_or(0); }

/// Holds the time by which the subject's kernels exceed those of its peer.
struct KernelExcess {
  std::vector<double> by_group;
  std::map<std::string, double> by_label;
};

/// The shapes of one type may differ from rank to rank, so the excess is found by type. Among a type's
/// shapes, it goes to those that the peer spends less time on.
KernelExcess excess_over_peer(const Ledger& ledger) {
  const RankScan& scan = ledger.scan;
  std::map<std::string, double> by_shape;
  std::map<std::string_view, double> by_type;
  for (const auto& [side, sign] : {std::pair(&scan, 1.0), std::pair(ledger.peer_scan, -1.0)}) {
    for (std::size_t group = 0; group < side->groups.size(); ++group) {
      const double ns = sign * side->uses[group].own_ns / side->steps;
      by_shape[label_of(side->groups[group].form)] += ns;
      by_type[short_type_of(side->groups[group].form)] += ns;
    }
  }
  KernelExcess excess{std::vector<double>(scan.groups.size())};
  std::map<std::string_view, double> shapes_by_type;
  for (std::size_t group = 0; group < scan.groups.size(); ++group) {
    const KernelForm& form = scan.groups[group].form;
    excess.by_group[group] = take(by_shape[label_of(form)], ledger.per_step(scan.uses[group].own_ns));
    shapes_by_type[short_type_of(form)] += excess.by_group[group];
  }
  for (std::size_t group = 0; group < scan.groups.size(); ++group) {
    const KernelForm& form = scan.groups[group].form;
    if (excess.by_group[group] == 0) continue;
    excess.by_group[group] *=
        std::max(by_type[short_type_of(form)], 0.0) / shapes_by_type[short_type_of(form)];
    excess.by_label[label_of(form)] += excess.by_group[group];
  }
  return excess;
}

/// Returns how much of a group's time the earlier rules have claimed.
double claimed_ns(const Ledger& ledger, std::size_t group) {
  return ledger.per_step(ledger.scan.uses[group].own_ns) - ledger.kernels_left[group];
}

/// Takes the part of `delay_ns` that the earlier rules have left, from the groups that cause it.
double take_excess(const std::vector<double>& by_group, double delay_ns, Ledger& ledger) {
  const double sum_ns = std::accumulate(by_group.begin(), by_group.end(), 0.0);
  if (sum_ns <= 0) return delay_ns;
  double taken_ns = 0;
  for (std::size_t group = 0; group < by_group.size(); ++group)
    taken_ns +=
        take(ledger.kernels_left[group], by_group[group] * delay_ns / sum_ns - claimed_ns(ledger, group));
  return taken_ns;
}

void point_at_largest(const std::vector<double>& by_group, const Ledger& ledger, AdviceItem& item) {
  const std::size_t group = std::ranges::max_element(by_group) - by_group.begin();
  item.kernel = ledger.scan.groups[group].form;
  item.example = ledger.scan.uses[group].longest;
  item.where = ledger.places_of({{ledger.scan.uses[group].origin, 1}});
}

/// Returns the excess by group, or all the kernels' times if there is nothing to compare them with.
std::vector<double> explain_kernels(const Ledger& ledger, AdviceItem& item) {
  if (!has_peer_kernels(ledger)) return ledger.kernels_left;
  const KernelExcess excess = excess_over_peer(ledger);
  if (excess.by_label.empty()) return ledger.kernels_left;
  item.evidence.push_back(fmt::format("These kernels take longer than on rank {}: {}.", peer_rank_of(ledger),
                                      largest_text(excess.by_label)));
  point_at_largest(excess.by_group, ledger, item);
  return excess.by_group;
}

double take_idle_excess(double delay_ns, Ledger& ledger, AdviceItem& item) {
  std::map<std::string, double> by_label;
  std::vector<std::pair<double, IdleCause>> excesses;
  const bool has_both = has_peer_kernels(ledger);
  for (std::size_t i = 0; i < ledger.idle_left.size(); ++i) {
    const auto cause = static_cast<IdleCause>(i);
    const double ns =
        ledger.idle_left[i] - (has_both ? ledger.peer_scan->idle[cause].ns / ledger.peer_scan->steps : 0);
    excesses.emplace_back(by_label[std::string(wording_of(cause).label)] = ns, cause);
  }
  std::ranges::sort(excesses, std::greater());
  const IdleCause main = excesses.front().second;
  if (has_both && ledger.scan.has_host) {
    item.evidence.push_back(fmt::format("Its device is idle for longer than that of rank {}: {}.",
                                        peer_rank_of(ledger), largest_text(by_label)));
    item.where = ledger.places_of(ledger.scan.idle[main].by_origin);
    item.example = ledger.scan.idle[main].longest;
    if (!wording_of(main).npu_remedy.empty())
      item.remedy += " " + ledger.for_device(wording_of(main).npu_remedy, wording_of(main).gpu_remedy);
  }
  double taken_ns = 0;
  for (const auto& [ns, cause] : excesses)
    taken_ns += take(ledger.left_of(cause), std::min(ns, delay_ns - taken_ns));
  return taken_ns;
}

AdviceItem slow_rank_item(const std::vector<const Delay*>& delays, Ledger& ledger) {
  const Delay* const own = ledger.run.delay_among(ledger.run.cluster.slow_ranks);
  const bool is_own = std::ranges::count(delays, own) > 0;
  const Delay& delay = is_own ? *own : *delays.front();
  AdviceItem item{.rule = delay.is_compute ? "slow_rank" : "slow_host", .is_always_listed = true};
  for (const Delay* const one : delays)
    item.ranks.insert(item.ranks.end(), one->ranks.begin(), one->ranks.end());
  item.ranks = sorted_distinct(std::move(item.ranks));
  item.title = fmt::format("The other ranks wait for {} {}, where {}",
                           item.ranks.size() == 1 ? "rank" : "ranks", ranks_text(item.ranks),
                           delay.is_compute ? "the kernels take longer" : "the host leaves the device idle");
  item.time_ns = mean_delay_ns(delay);
  item.evidence = {fmt::format("Rank {} works {:.2f} times as long as its peers, in {} of {}.",
                               ranks_text(delay.ranks), delay.ratio, delay.steps.size(),
                               count_of(delay.judged_steps, "step"))};
  item.remedy =
      delay.is_compute
          ? "If its shapes are larger, balance the data between the ranks. If they are the same, check this "
            "device's clock and temperature, or replace it."
          : "Look for other processes on this host, and bind each rank to its own cores.";
  if (!is_own) {
    item.evidence.push_back(
        fmt::format("For the cause, run advise with --rank {}.", ranks_text(delay.ranks)));
    item.saving_ns = ledger.take_waiting(*item.time_ns);
  } else if (delay.is_compute) {
    item.saving_ns = take_excess(explain_kernels(ledger, item), *item.time_ns, ledger);
  } else {
    item.saving_ns = take_idle_excess(*item.time_ns, ledger, item);
  }
  if (is_own && !has_peer_kernels(ledger))
    item.evidence.emplace_back(
        "With the kernels and the trace of this rank and of a healthy one, the cause would be named.");
  if (item.saving_ns < *item.time_ns / 100) item.saving_ns.reset();
  return item;
}

/// The output layer is the products that read or write a tensor as large as the loss's logits.
std::optional<std::vector<double>> explain_last_stage(const Ledger& ledger, AdviceItem& item) {
  const RankScan& scan = ledger.scan;
  const auto loss = std::ranges::find(scan.chains, kLossFamily, &Chain::family);
  if (loss == scan.chains.end() || loss->elements == 0) return std::nullopt;
  std::vector<double> by_group(scan.groups.size());
  double layer_ns = 0;
  for (std::size_t group = 0; group < scan.groups.size(); ++group) {
    const KernelCost& cost = scan.groups[group].cost;
    if (is_product(cost.operation) && cost.elements == loss->elements)
      layer_ns += by_group[group] = ledger.per_step(scan.uses[group].own_ns);
  }
  double loss_ns = 0;
  for (const std::size_t group : ledger.vector_groups_of_size(loss->elements))
    loss_ns += by_group[group] = ledger.per_step(scan.uses[group].own_ns);
  if (layer_ns + loss_ns < *item.time_ns / 2) return std::nullopt;
  item.title = fmt::format("The output layer and the loss make the last stage (ranks {}) heavy",
                           ranks_text(item.ranks));
  item.evidence.push_back(fmt::format(
      "Only this stage has the output layer's products ({}) and the vector kernels on the logits ({}).",
      duration_text(layer_ns), duration_text(loss_ns)));
  item.remedy =
      "Give the last stage fewer layers, with Megatron's --decoder-last-pipeline-num-layers or "
      "MindSpeed's --num-layer-list.";
  point_at_largest(by_group, ledger, item);
  return by_group;
}

double expert_ns_of(const RankCapture& capture) {
  double sum_ns = 0;
  for (const KernelTotal& total : capture.kernels) {
    if (operation_of_type(total.type) == Operation::kGroupedProduct)
      sum_ns += static_cast<double>(total.total_ns);
  }
  return sum_ns / static_cast<double>(std::max<std::size_t>(capture.steps.size(), 1));
}

}  // namespace

/// Graph mode pads the shapes of the experts' products, so their durations show the load.
AdviceItems uneven_experts(Ledger& ledger) {
  constexpr double kUnevenRatio = 1.1;
  if (expert_ns_of(ledger.capture) == 0) return {};
  const Ranks* const stage = ledger.run.stage_of(ledger.subject().rank);
  std::vector<std::pair<double, Rank>> loads;
  double sum_ns = 0;
  for (const RunRank& one : ledger.run.ranks) {
    if (!one.stored || !one.rank || ledger.run.stage_of(one.rank) != stage) continue;
    const double ns = expert_ns_of(ledger.store.load_capture(*one.stored));
    if (ns > 0) sum_ns += loads.emplace_back(ns, *one.rank).first;
  }
  if (loads.size() < 2) return {};
  const auto [least, most] = std::ranges::minmax(loads);
  const double mean_ns = sum_ns / static_cast<double>(loads.size());
  if (most.first < kUnevenRatio * mean_ns) return {};
  AdviceItem item{
      .rule = "experts",
      .title = fmt::format("The experts are unevenly loaded: rank {} has {:.2f} times the mean", most.second,
                           most.first / mean_ns),
      .evidence = {fmt::format("GroupedMatmul takes {} on rank {}, {} on average, and {} on rank {}. The "
                               "others wait for the busiest.",
                               duration_text(most.first), most.second, duration_text(mean_ns),
                               duration_text(least.first), least.second)},
      .remedy =
          "Place the busy experts on different ranks, or copy them (EPLB). In training, raise the "
          "weight of the balancing loss.",
      .time_ns = most.first,
      .ranks = {most.second}};
  std::vector<double> by_group(ledger.kernels_left.size());
  for (std::size_t group = 0; group < by_group.size(); ++group)
    by_group[group] = ledger.scan.groups[group].cost.operation == Operation::kGroupedProduct
                          ? ledger.kernels_left[group]
                          : 0;
  const bool is_own = ledger.subject().rank == most.second;
  item.saving_ns = is_own ? take_excess(by_group, most.first - mean_ns, ledger)
                          : ledger.take_waiting(most.first - mean_ns);
  if (is_own && !by_group.empty()) point_at_largest(by_group, ledger, item);
  ledger.rank_of_busy_experts = {most.second, most.first - least.first};
  return {item};
}

AdviceItems slow_ranks(Ledger& ledger) {
  AdviceItems items;
  for (const bool is_compute : {true, false}) {
    std::vector<const Delay*> delays;
    for (const Delay& delay : ledger.run.cluster.slow_ranks) {
      const auto& [busy_rank, busy_ns] = ledger.rank_of_busy_experts;
      const bool is_explained =
          delay.is_compute && delay.ranks == Ranks{busy_rank} && busy_ns > 0.8 * mean_delay_ns(delay);
      if (delay.is_compute == is_compute && !is_explained) delays.push_back(&delay);
    }
    if (!delays.empty()) items.push_back(slow_rank_item(delays, ledger));
  }
  return items;
}

/// Moving layers spreads a stage's excess over all stages, so a part of it stays.
AdviceItems slow_stages(Ledger& ledger) {
  const Cluster& cluster = ledger.run.cluster;
  if (cluster.slow_stages.empty()) return {};
  const Delay* const own = ledger.run.delay_among(cluster.slow_stages);
  const Delay& delay = own != nullptr ? *own : cluster.slow_stages.front();
  AdviceItem item{
      .rule = "slow_stage",
      .title = fmt::format("The stage of ranks {} is heavier than the others", ranks_text(delay.ranks)),
      .remedy = "Move layers from this stage to the lighter ones.",
      .time_ns = mean_delay_ns(delay),
      .ranks = delay.ranks,
      .is_always_listed = true};
  item.evidence = {fmt::format("It {} for {} longer than the lighter stages, which wait for it.",
                               delay.is_compute ? "computes" : "is idle", duration_text(*item.time_ns))};
  double left_ns = 0;
  if (own == nullptr) {
    left_ns = ledger.take_waiting(*item.time_ns);
  } else if (delay.is_compute) {
    const std::optional<std::vector<double>> of_loss = explain_last_stage(ledger, item);
    left_ns = take_excess(of_loss ? *of_loss : explain_kernels(ledger, item), *item.time_ns, ledger);
    if (left_ns < 0.9 * *item.time_ns)
      item.evidence.emplace_back("The saving is what remains after the other items.");
  } else {
    item.remedy = "Look at this stage's hosts.";
    item.saving_ns = take_idle_excess(*item.time_ns, ledger, item);
    return {item};
  }
  item.saving_ns = left_ns * (1 - 1 / std::max(static_cast<double>(cluster.stages.size()), 2.0));
  return {item};
}

}  // namespace ascendtool::profile
