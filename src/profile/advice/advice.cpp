#include "profile/advice/advice.h"

#include <algorithm>
#include <cmath>

#include "base/stable_sort.h"
#include "profile/advice/rules.h"
#include "profile/advice/step_figures.h"

namespace ascendtool::profile {
namespace {

/// An item that saves less than this share of a step is not worth reading.
constexpr double kSmallShare = 0.01;

std::string file_of(const RunRank& rank) { return rank.stored ? rank.stored->file : ""; }

/// A kernel table without the calls has gaps where the step table has communication.
void remove_calls_from_gaps(Ledger& ledger) {
  double calls_ns = 0;
  for (const ExposedGroup& group : ledger.groups_left)
    calls_ns += group.transfer_ns + group.wait_ns + group.unsplit_ns;
  for (const IdleCause cause :
       {IdleCause::kUnknown, IdleCause::kStall, IdleCause::kPause, IdleCause::kDispatch, IdleCause::kSync,
        IdleCause::kPython, IdleCause::kOperator})
    calls_ns -= take(ledger.left_of(cause), calls_ns);
}

void open_accounts(Ledger& ledger) {
  const RankScan& scan = ledger.scan;
  for (const GroupUse& use : scan.uses) ledger.kernels_left.push_back(ledger.per_step(use.own_ns));
  for (std::size_t cause = 0; cause < ledger.idle_left.size(); ++cause)
    ledger.idle_left[cause] = ledger.per_step(scan.idle.by_cause[cause].ns);
  ledger.groups_left = split_exposed_calls(ledger.store.catalogue(), ledger.run, ledger.capture, scan);
  ledger.exchange_left = ledger.per_step(scan.exchange_ns);
  if (!scan.has_kernels() || !scan.has_starts) {
    ledger.left_of(IdleCause::kUnknown) = ledger.subject().mean_ns(
        [](const Step& step) { return step.parts().free_ns + step.parts().preparing_ns; });
  } else if (scan.calls.empty()) {
    remove_calls_from_gaps(ledger);
  }
}

Peak peak_for(const AdviceRequest& request, const RankCapture& capture, const RankScan& scan) {
  Peak peak = peak_of(capture.chip, scan.groups);
  if (request.peak_tflops) std::tie(peak.tflops, peak.basis) = std::pair(*request.peak_tflops, "as given");
  peak.gb_per_s = request.peak_gb_per_s.value_or(peak.gb_per_s);
  return peak;
}

void apply_rules(Ledger& ledger, StepAdvice& advice) {
  for (const AdviceRule& rule : kAdviceRules) {
    for (AdviceItem& item : rule.find(ledger)) {
      if (!item.is_always_listed && item.saving_ns < 1) continue;
      item.kind = rule.kind;
      if (item.ranks.empty() && advice.rank) item.ranks = {*advice.rank};
      if (!ledger.scan.has_starts) item.example.reset();
      const bool is_small = !item.is_always_listed && item.saving_ns < kSmallShare * advice.step_ns;
      (is_small ? advice.small_items : advice.items).push_back(std::move(item));
    }
  }
  sort_stably(advice.items, std::greater(), &AdviceItem::saving_ns);
  sort_stably(advice.small_items, std::greater(), &AdviceItem::saving_ns);
}

}  // namespace

std::optional<double> StepAdvice::mfu() const {
  if (flops == 0 || peak.tflops == 0 || step_ns == 0) return std::nullopt;
  double half_flops = 0;
  for (const KernelRate& kernel : kernels)
    half_flops += kernel.calls * kernel.group.cost.flops / kernel.group.cost.peak_factor();
  return half_flops / step_ns / 1e3 / peak.tflops;
}

StepAdvice advise(const AdviceRequest& request, Workers& workers) {
  Store store(request.store_path);
  ProfiledRun run = choose_run(store, request);
  RunRank& subject = run.ranks[run.subject];
  const RankCapture capture = subject.stored ? store.load_capture(*subject.stored) : RankCapture();
  if (!capture.steps.empty()) subject.steps = capture.steps;
  std::vector<const RunRank*> scanned{&subject};
  if (run.peer) scanned.push_back(&run.ranks[*run.peer]);
  const std::vector<RankScan> scans = workers.map(
      scanned.size(), [&](std::size_t i) { return scan_rank(file_of(*scanned[i]), scanned[i]->steps); });
  const RankScan& scan = scans.front();

  Ledger ledger{
      store, run, capture, scan, run.peer ? &scans.back() : nullptr, peak_for(request, capture, scan)};
  open_accounts(ledger);
  StepAdvice advice{.rank = subject.rank,
                    .entry = subject.stored ? std::optional(subject.stored->id) : std::nullopt,
                    .rank_count = run.ranks.size(),
                    .step_ns = scan.step_ns,
                    .steps = scan.has_steps ? static_cast<std::size_t>(std::llround(scan.steps)) : 0,
                    .rates = scan.rates,
                    .peak = ledger.peak,
                    .notes = notes_on(ledger)};
  for (const RunRank* const one : scanned) {
    if (one->stored && is_deferred(one->stored->fingerprint))
      advice.unparsed_entries.push_back(one->stored->id);
  }
  describe_step(ledger, advice);
  apply_rules(ledger, advice);
  return advice;
}

}  // namespace ascendtool::profile
