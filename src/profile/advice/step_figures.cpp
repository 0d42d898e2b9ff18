#include "profile/advice/step_figures.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/stable_sort.h"
#include "base/text/text.h"
#include "profile/advice/idle_causes.h"
#include "profile/advice/rules.h"

namespace ascendtool::profile {
namespace {

constexpr std::string_view kComputing = "computing";
constexpr std::string_view kCommunication = "communication";

StepPart part_of(Operation operation) {
  if (is_product(operation)) return {"products", "matrix products", kComputing};
  if (operation == Operation::kConvolution) return {"convolutions", "convolutions", kComputing};
  if (operation == Operation::kAttention) return {"attention", "attention", kComputing};
  if (operation == Operation::kAiCpu) return {"ai_cpu", "AI CPU kernels", kComputing};
  if (is_movement(operation)) return {"movement", "casts and layout changes", kComputing};
  return {"vector", "other kernels", kComputing};
}

void add_part(StepPart part, double ns, std::vector<StepPart>& parts) {
  if (ns <= 0) return;
  const auto known = std::ranges::find(parts, part.cause, &StepPart::cause);
  (known == parts.end() ? parts.emplace_back(part) : *known).ns += ns;
}

std::vector<StepPart> parts_of(const Ledger& ledger) {
  std::vector<StepPart> parts;
  for (std::size_t group = 0; group < ledger.kernels_left.size(); ++group)
    add_part(part_of(ledger.scan.groups[group].cost.operation), ledger.kernels_left[group], parts);
  if (!ledger.scan.has_kernels())
    add_part({"kernels", "kernels", kComputing},
             ledger.subject().mean_ns([](const Step& step) { return step.ns(Step::kComputing); }), parts);
  sort_stably(parts, std::greater(), &StepPart::ns);
  for (const ExposedGroup& group : ledger.groups_left) {
    add_part({"transfer", "transfer", kCommunication}, group.transfer_ns, parts);
    add_part({"wait", "waiting for other ranks", kCommunication}, group.wait_ns, parts);
    add_part({"calls", "transfer or waiting", kCommunication}, group.unsplit_ns, parts);
  }
  add_part({"exchange", "exchange between experts", kCommunication}, ledger.exchange_left, parts);
  for (const bool is_copy : {true, false}) {
    for (std::size_t i = 0; i < ledger.idle_left.size(); ++i) {
      const auto cause = static_cast<IdleCause>(i);
      if (is_copy == (cause == IdleCause::kHostCopy || cause == IdleCause::kDeviceCopy))
        add_part({wording_of(cause).word, wording_of(cause).label, is_copy ? "copy" : "idle"},
                 ledger.idle_left[i], parts);
    }
  }
  double rest_ns = ledger.scan.step_ns;
  for (const StepPart& part : parts) rest_ns -= part.ns;
  if (rest_ns >= 1) add_part({"other", "not explained", "other"}, rest_ns, parts);
  return parts;
}

/// Every kernel with FLOPs is listed, and the longest of the others.
void add_kernel_rates(const Ledger& ledger, StepAdvice& advice) {
  constexpr std::size_t kOtherKernels = 100;
  const RankScan& scan = ledger.scan;
  const std::vector<std::size_t> order = stable_order(scan.groups.size(), [&](std::size_t a, std::size_t b) {
    return scan.groups[a].total_ns > scan.groups[b].total_ns;
  });
  std::size_t others = 0;
  for (const std::size_t place : order) {
    const KernelGroup& group = scan.groups[place];
    const GroupUse& use = scan.uses[place];
    const double calls = ledger.per_step(static_cast<double>(use.calls > 0 ? use.calls : use.kernels));
    if (calls == 0 || (!is_matrix_work(group.cost.operation) && ++others > kOtherKernels)) continue;
    advice.flops += calls * group.cost.flops;
    if (is_matrix_work(group.cost.operation) && group.cost.flops == 0) advice.has_all_flops = false;
    advice.kernels.push_back({group, calls, ledger.per_step(use.ns), limit_of(group, ledger.peak)});
  }
}

/// Returns what the profile lacks, each with the profiler's option that records it.
std::vector<std::string> lacks_of(const Ledger& ledger) {
  const RankScan& scan = ledger.scan;
  if (!scan.has_kernels()) return {"single kernels (keep kernel_details.csv, the trace or the database)"};
  const auto any_group = [&](const auto& test) { return std::ranges::any_of(scan.groups, test); };
  std::vector<std::string> lacks;
  if (!any_group([](const KernelGroup& group) { return !group.form.input_shapes.empty(); }))
    lacks.push_back(ledger.for_device("shapes (profiler_level=Level1)", "shapes (record_shapes=True)"));
  if (!ledger.is_on_gpu() &&
      !any_group([](const KernelGroup& group) { return group.pipes.busiest() != nullptr; }))
    lacks.emplace_back("the use of the pipes (aic_metrics=PipeUtilization)");
  if (!scan.has_starts) lacks.emplace_back("start times (keep that column)");
  if (!scan.has_framework)
    lacks.emplace_back(scan.has_host
                           ? "the framework's operators (ProfilerActivity.CPU)"
                           : "the host's events (ProfilerActivity.CPU, and keep the trace or the database)");
  if (!scan.has_sources) lacks.emplace_back("source lines (with_stack=True)");
  return lacks;
}

}  // namespace

void describe_step(const Ledger& ledger, StepAdvice& advice) {
  advice.parts = parts_of(ledger);
  for (const ExposedGroup& group : ledger.groups_left) {
    if (group.transfer_ns + group.wait_ns + group.unsplit_ns > 0)
      advice.groups.push_back(static_cast<const GroupTime&>(group));
  }
  sort_stably(advice.groups, std::greater(),
              [](const GroupTime& group) { return group.transfer_ns + group.wait_ns + group.unsplit_ns; });
  add_kernel_rates(ledger, advice);
}

std::vector<Warning> notes_on(const Ledger& ledger) {
  std::vector<Warning> notes;
  const auto note = [&](std::string message) {
    notes.push_back({WarningCode::kIncomplete, "", std::move(message)});
  };
  if (const std::vector<std::string> lacks = lacks_of(ledger); !lacks.empty())
    note("the advice could say more with " + join(lacks, ", "));
  if (ledger.scan.device)
    note(fmt::format("this is device {}, which computes most in its capture", *ledger.scan.device));
  if (ledger.run.other_captures > 0)
    note(fmt::format("{} of other runs are left out; --capture N chooses another",
                     count_of(ledger.run.other_captures, "profile")));
  return notes;
}

}  // namespace ascendtool::profile
