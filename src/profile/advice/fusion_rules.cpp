// This rule words the chains that the scan has found, and estimates what fusing them saves.

#include <fmt/core.h>

#include <algorithm>

#include "base/text/text.h"
#include "profile/advice/rules.h"
#include "profile/model/numbers.h"

namespace ascendtool::profile {
namespace {

bool is_conversion(const Chain& chain) {
  return chain.family == kCastFamily || chain.family == kCopyFamily || chain.family == kTransDataFamily;
}

/// Returns the types of the longest repeat. In a long chain, the small kernels are left out.
std::string members_text(const Chain& chain, const RankScan& scan) {
  constexpr std::size_t kMostTypes = 12;
  std::vector<std::string> types;
  for (const std::int32_t place : chain.example) {
    const KernelGroup& group = scan.groups[place];
    if (chain.example.size() > kMostTypes && group.mean_ns() < chain.example_ns / 100) continue;
    const bool is_cast = group.cost.operation == Operation::kCast && group.form.is_on_gpu();
    types.push_back(is_cast ? "to" : replace_all(short_type_of(group.form), "aten::", ""));
  }
  return list_first(types, kMostTypes);
}

const KernelGroup& longest_group_of(const Chain& chain, const RankScan& scan) {
  return scan.groups[std::ranges::max_element(chain.ns_by_group, {}, [](const auto& one) {
                       return one.second;
                     })->first];
}

std::string title_of(const Chain& chain, const Ledger& ledger, double count) {
  const std::string_view name = chain_family(chain.family).name;
  const std::string times = times_text(count);
  if (is_conversion(chain)) return fmt::format("{} run {} in a step", name, times);
  if (chain.family == kTablesFamily)
    return fmt::format("{} are computed again in every layer, {} in a step", name, times);
  if (chain.family == kUnnamedFamily)
    return fmt::format("{} {} is not fused, {} in a step", name, members_text(chain, ledger.scan), times);
  const bool is_float32 =
      chain.family == kLossFamily && longest_group_of(chain, ledger.scan).cost.element_bytes == 4;
  return fmt::format("{} is not fused{}, {} in a step", name, is_float32 ? " and runs in float32" : "",
                     times);
}

/// The output layer may convert the logits' gradient again, which is no part of the chain.
void add_logits_evidence(const Chain& loss, const Ledger& ledger, std::vector<std::string>& evidence) {
  double sum_ns = 0;
  for (const std::size_t group : ledger.vector_groups_of_size(loss.elements))
    sum_ns += ledger.scan.uses[group].own_ns;
  if (sum_ns > 1.01 * loss.kernel_ns())
    evidence.push_back(
        fmt::format("All vector kernels on the logits take {}.", duration_text(ledger.per_step(sum_ns))));
}

std::vector<std::string> evidence_of(const Chain& chain, const Ledger& ledger) {
  const RankScan& scan = ledger.scan;
  const KernelGroup& longest = longest_group_of(chain, scan);
  const bool is_named = !is_conversion(chain) && chain.family != kUnnamedFamily;
  std::vector<std::string> evidence{
      fmt::format("That is {} in {}{}{}.",
                  rounded_count_of(ledger.per_step(static_cast<double>(chain.kernels)), "kernel"),
                  duration_text(ledger.per_step(chain.kernel_ns())),
                  chain.backward_repeats > 0 ? ", with the backward pass" : "",
                  is_named ? ": " + members_text(chain, scan) : "")};
  evidence.push_back(fmt::format("The largest part is {}.", label_of(longest.form)));
  if (longest.pipes.has_limit() && longest.pipes.busiest()->work == PipeWork::kMemory &&
      longest.byte_rate() > 0)
    evidence.back() += fmt::format(" Memory limits it, at {:.0f} GB/s.", longest.byte_rate());
  if (chain.family == kLossFamily) add_logits_evidence(chain, ledger, evidence);
  if (chain.fused_ns > 0)
    evidence.push_back(
        fmt::format("Fused, the chain would take about {}.", duration_text(ledger.per_step(chain.fused_ns))));
  return evidence;
}

std::int64_t calls_with(Operation operation, const RankScan& scan) {
  std::int64_t calls = 0;
  for (std::size_t group = 0; group < scan.groups.size(); ++group)
    calls += scan.groups[group].cost.operation == operation ? scan.uses[group].calls : 0;
  return calls;
}

/// Returns false where the rest of the step shows that a chain is not what its pattern says.
bool is_real(const Chain& chain, double count, const RankScan& scan) {
  // Beside a fused optimiser, such kernels clip gradients or average weights.
  if (chain.family == kOptimiserFamily) return calls_with(Operation::kFusedOptimiser, scan) == 0;
  if (chain.family != kTablesFamily) return true;
  // Each micro-batch may compute the tables once. A layer runs attention up to three times: forward, again,
  // and backward.
  constexpr double kFewestTables = 3;
  const std::int64_t attentions =
      calls_with(Operation::kAttention, scan) + calls_with(Operation::kSoftmax, scan);
  // Where attention has an unknown name, about eight products stand for each of its runs.
  const std::int64_t runs = attentions > 0 ? attentions : calls_with(Operation::kProduct, scan) / 8;
  return count >= kFewestTables && 4 * chain.repeats > runs;
}

/// One of the repeats of a table stays.
double removed_share_of(const Chain& chain, double count) {
  if (chain.family == kTablesFamily) return 1 - 1 / count;
  return chain.kernel_ns() > 0 ? 1 - chain.fused_ns / chain.kernel_ns() : 0;
}

AdviceItem item_of(const Chain& chain, double count, Ledger& ledger) {
  const ChainFamily& family = chain_family(chain.family);
  AdviceItem item{.rule = std::string(chain.family),
                  .title = title_of(chain, ledger, count),
                  .evidence = evidence_of(chain, ledger),
                  .remedy = ledger.for_device(family.npu_remedy, family.gpu_remedy),
                  .is_upper_bound = is_conversion(chain),
                  .time_ns = ledger.per_step(chain.kernel_ns()),
                  .count = count,
                  .where = ledger.places_of(chain.by_origin),
                  .example = chain.longest,
                  .kernel = longest_group_of(chain, ledger.scan).form};
  const double idle_ns = take(ledger.left_of(IdleCause::kDispatch), ledger.per_step(chain.dispatch_ns)) +
                         take(ledger.left_of(IdleCause::kPause), ledger.per_step(chain.pause_ns));
  item.saving_ns = idle_ns;
  if (idle_ns > *item.time_ns / 10)
    item.evidence.push_back(
        fmt::format("The device also waits {} for their launches.", duration_text(idle_ns)));
  return item;
}

}  // namespace

AdviceItems unfused_chains(Ledger& ledger) {
  // Chains share groups, so each gets its part of what the earlier rules have left.
  std::vector<double> shares_left(ledger.kernels_left.size());
  for (std::size_t group = 0; group < shares_left.size(); ++group)
    shares_left[group] = ledger.share_left(group);
  AdviceItems items;
  for (const Chain& chain : ledger.scan.chains) {
    const double count =
        ledger.per_step(static_cast<double>(chain.repeats > 0 ? chain.repeats : chain.backward_repeats));
    if (!is_real(chain, count, ledger.scan)) continue;
    AdviceItem& item = items.emplace_back(item_of(chain, count, ledger));
    const double removed_share = removed_share_of(chain, count);
    for (const auto& [group, ns] : chain.ns_by_group)
      *item.saving_ns +=
          take(ledger.kernels_left[group], removed_share * shares_left[group] * ledger.per_step(ns));
  }
  return items;
}

}  // namespace ascendtool::profile
