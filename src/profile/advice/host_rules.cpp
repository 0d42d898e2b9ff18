// These rules explain the time in which the device is idle.

#include <fmt/core.h>

#include <algorithm>

#include "base/text/text.h"
#include "profile/advice/idle_causes.h"
#include "profile/advice/rules.h"
#include "profile/model/numbers.h"

namespace ascendtool::profile {
namespace {

/// Returns the item that claims all that is left of one cause, or no item if nothing is.
AdviceItems claim(IdleCause cause, Ledger& ledger) {
  const double saving_ns = std::exchange(ledger.left_of(cause), 0);
  if (saving_ns <= 0) return {};
  const OriginTimes& times = ledger.scan.idle[cause];
  const IdleWording& wording = wording_of(cause);
  AdviceItem item{.rule = std::string(wording.word),
                  .title = std::string(wording.title),
                  .remedy = ledger.for_device(wording.npu_remedy, wording.gpu_remedy),
                  .saving_ns = saving_ns,
                  .time_ns = std::max(ledger.per_step(times.ns), saving_ns),
                  .where = ledger.places_of(times.by_origin)};
  if (times.ns > 0) item.example = times.longest;
  if (item.where.empty() && wording.relation != "before") item.where = ledger.operators_of(times.by_origin);
  const std::string operators = ledger.operators_text(times.by_origin);
  item.evidence = {fmt::format(
      "The device is idle for {}{}.", duration_text(*item.time_ns),
      operators.empty() ? "" : fmt::format(". The longest parts are {} {}", wording.relation, operators))};
  return {item};
}

bool has_text_with(const Ledger& ledger, std::string_view part) {
  return std::ranges::any_of(ledger.scan.texts,
                             [&](const std::string& text) { return contains(text, part); });
}

/// These variables are at their defaults in most runs, so they are named only beside their symptom.
void add_setting_hint(const Ledger& ledger, const std::string& name, std::string_view wanted,
                      AdviceItem& item) {
  const std::optional<std::string> value = ledger.variable(name);
  if (value && !contains(*value, wanted))
    item.evidence.push_back(fmt::format("{} is {}.", name, value->empty() ? "not set" : *value));
}

void add_preparing_time(const Ledger& ledger, AdviceItem& item) {
  const double mean_ns = ledger.subject().mean_ns([](const Step& step) { return step.parts().preparing_ns; });
  if (mean_ns > *item.time_ns / 4)
    item.evidence.push_back(
        fmt::format("{} lies before the step's first kernel, where data is loaded.", duration_text(mean_ns)));
}

}  // namespace

AdviceItems slow_input(Ledger& ledger) {
  AdviceItems items = claim(IdleCause::kLoader, ledger);
  if (items.empty() || !has_text_with(ledger, "_SingleProcessDataLoaderIter")) return items;
  items.front().evidence.emplace_back("The loader runs in the main process.");
  items.front().remedy = "Give the DataLoader num_workers of 4 or more, and pin_memory=True.";
  return items;
}

AdviceItems exposed_copies(Ledger& ledger) {
  AdviceItems items = claim(IdleCause::kHostCopy, ledger);
  const IdleTimes& idle = ledger.scan.idle;
  if (!items.empty() && idle.copied_bytes > 0 && idle.copy_ns > 0)
    items.front().evidence.push_back(
        fmt::format("The copies move {} at {:.1f} GB/s{}.", size_text(ledger.per_step(idle.copied_bytes)),
                    idle.copied_bytes / idle.copy_ns,
                    has_text_with(ledger, "Pageable") ? ", and use pageable memory" : ""));
  return items;
}

AdviceItems host_syncs(Ledger& ledger) {
  AdviceItems items = claim(IdleCause::kSync, ledger);
  for (AdviceItem& item : items) {
    item.count = ledger.per_step(static_cast<double>(ledger.scan.idle.syncs));
    item.evidence.push_back(fmt::format(
        "The host waits for the device {} in a step. The queue is then empty.", times_text(*item.count)));
  }
  return items;
}

AdviceItems host_work(Ledger& ledger) {
  AdviceItems all;
  for (const IdleCause cause :
       {IdleCause::kCollector, IdleCause::kCompile, IdleCause::kAllocator, IdleCause::kOperator,
        IdleCause::kPython, IdleCause::kStall, IdleCause::kUnknown}) {
    for (AdviceItem& item : claim(cause, ledger)) {
      if (cause == IdleCause::kAllocator)
        add_setting_hint(ledger, "PYTORCH_NPU_ALLOC_CONF", "expandable_segments:True", item);
      if (cause == IdleCause::kUnknown) add_preparing_time(ledger, item);
      if (cause == IdleCause::kPython && !ledger.scan.has_sources)
        item.title = "The device waits for work on the host that was not traced";
      item.is_upper_bound = cause >= IdleCause::kStall || cause == IdleCause::kCompile;
      all.push_back(std::move(item));
    }
  }
  return all;
}

AdviceItems short_kernels(Ledger& ledger) {
  AdviceItems items = claim(IdleCause::kDispatch, ledger);
  if (items.empty()) return items;
  AdviceItem& item = items.front();
  double calls = 0;
  double kernel_ns = 0;
  for (const GroupUse& use : ledger.scan.uses) {
    calls += static_cast<double>(use.kernels);
    kernel_ns += use.own_ns;
  }
  item.is_upper_bound = true;
  item.count = ledger.per_step(calls);
  calls = std::max(calls, 1.0);
  item.evidence.push_back(
      fmt::format("A step has {}. On average, the device runs one for {} and waits {} for the next.",
                  rounded_count_of(*item.count, "kernel"), duration_text(kernel_ns / calls),
                  duration_text(ledger.scan.idle[IdleCause::kDispatch].ns / calls)));
  if (*item.saving_ns < 0.9 * *item.time_ns)
    item.evidence.emplace_back("Other items save a part of the idle time.");
  if (!ledger.scan.has_host)
    item.evidence.emplace_back(
        "The profile lacks the host's events, so the many short gaps are the only sign of this cause.");
  if (ledger.scan.has_sources)
    item.evidence.emplace_back("Recording stacks slows the host, so measure this again without with_stack.");
  if (ledger.variable("ACLNN_CACHE_LIMIT") == "" && ledger.variable("HOST_CACHE_CAPACITY") == "")
    item.remedy += " If shapes vary, also try ACLNN_CACHE_LIMIT=100000 and HOST_CACHE_CAPACITY=20.";
  return items;
}

}  // namespace ascendtool::profile
