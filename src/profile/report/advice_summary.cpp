#include <fmt/core.h>

#include <algorithm>

#include "base/text/number_text.h"
#include "base/text/text.h"
#include "profile/model/numbers.h"
#include "profile/report/advice.h"

namespace ascendtool::profile::report {
namespace {

constexpr std::size_t kItemIndent = 5;

std::string step_share_text(double ns, const StepAdvice& advice) {
  return fmt::format("{:.{}f}%", 100 * ns / advice.step_ns, ns < advice.step_ns / 10 ? 1 : 0);
}

std::string saving_text(const AdviceItem& item, const StepAdvice& advice) {
  if (!item.saving_ns || advice.step_ns == 0) return "no estimate";
  return fmt::format("{} {} ({})", item.is_upper_bound ? "up to" : "about", duration_text(*item.saving_ns),
                     step_share_text(*item.saving_ns, advice));
}

std::string headline_of(const StepAdvice& advice) {
  std::string rank;
  if (advice.rank && advice.rank_count > 1)
    rank = fmt::format(" on rank {}, of {} ranks", *advice.rank, advice.rank_count);
  if (advice.steps == 0)
    return fmt::format("The capture takes {}{}. It has no steps, so it counts as one.",
                       duration_text(advice.step_ns), rank);
  return fmt::format("A step takes {}{}{}.", duration_text(advice.step_ns), rank,
                     advice.steps > 1 ? fmt::format(" (the mean of {})", advice.steps) : "");
}

void show_item(std::size_t number, const AdviceItem& item, const StepAdvice& advice, Screen& screen) {
  screen.gap();
  screen.line(fmt::format("{:>3}. {}", number, item.title), Tone::kStrong);
  screen.paragraph(fmt::format("Saves: {}. Kind: {}.", saving_text(item, advice), item.kind), Tone::kCaution,
                   kItemIndent);
  screen.paragraph("Why: " + join(item.evidence, " "), Tone::kPlain, kItemIndent);
  if (!item.where.empty()) screen.paragraph("Where: " + join(item.where, "; "), Tone::kPlain, kItemIndent);
  screen.paragraph("Do: " + item.remedy, Tone::kGood, kItemIndent);
}

double sum_of_savings(std::span<const AdviceItem> items) {
  double sum_ns = 0;
  for (const AdviceItem& item : items) sum_ns += item.saving_ns.value_or(0);
  return sum_ns;
}

void show_items(const StepAdvice& advice, std::size_t max_rows, Screen& screen) {
  const std::size_t shown = std::min(advice.items.size(), max_rows);
  for (std::size_t i = 0; i < shown; ++i) show_item(i + 1, advice.items[i], advice, screen);
  screen.gap();
  if (advice.items.empty()) screen.line("No rule found a change that would save 1% of a step.", Tone::kGood);
  if (const auto rest = std::span(advice.items).subspan(shown); !rest.empty())
    screen.line(fmt::format("{} would save {} in all; --top all shows them.",
                            count_of(rest.size(), "more item"), duration_text(sum_of_savings(rest))),
                Tone::kFaint);
  if (!advice.small_items.empty())
    screen.line(fmt::format("{} under 1% would save {} in all; --json lists them.",
                            count_of(advice.small_items.size(), "item"),
                            duration_text(sum_of_savings(advice.small_items))),
                Tone::kFaint);
}

void show_parts(const StepAdvice& advice, Screen& screen) {
  std::vector<TableRow> rows;
  for (const StepPart& part : advice.parts) {
    if (part.ns >= advice.step_ns / 200)
      rows.push_back({std::string(part.activity), std::string(part.label), duration_text(part.ns),
                      step_share_text(part.ns, advice)});
  }
  screen.gap();
  screen.line("Where the step's time goes", Tone::kStrong);
  screen.table({}, rows, "llrr");
}

void show_groups(const StepAdvice& advice, Screen& screen) {
  const auto cell = [](double ns) { return ns > 0 ? duration_text(ns) : "-"; };
  std::vector<TableRow> rows;
  for (const GroupTime& group : advice.groups) {
    if (!group.name.empty() && group.transfer_ns + group.wait_ns + group.unsplit_ns >= advice.step_ns / 200)
      rows.push_back({group.name, cell(group.transfer_ns), cell(group.wait_ns), cell(group.unsplit_ns)});
  }
  if (rows.empty()) return;
  screen.gap();
  screen.line("Communication that no kernel hides", Tone::kStrong);
  screen.table({"group", "transfer", "waiting", "either"}, rows, "lrrr");
}

TableRow rate_row(const KernelRate& kernel, const Peak& peak) {
  constexpr std::size_t kLongestLabel = 56;
  const KernelGroup& group = kernel.group;
  const double tflops = group.flop_rate() / 1e3;
  std::string label = label_of(group.form);
  if (label.size() > kLongestLabel) label = label.substr(0, kLongestLabel - 3) + "...";
  return {label,
          kernel.calls < 10 ? brief(kernel.calls) : fmt::format("{:.0f}", kernel.calls),
          duration_text(kernel.time_ns),
          tflops > 0 ? fmt::format("{:.1f}", tflops) : "-",
          tflops > 0 && peak.tflops > 0 ? fmt::format("{:.0f}%", 100 * peak.share_of(group)) : "-",
          group.byte_rate() > 0 ? fmt::format("{:.0f}", group.byte_rate()) : "-",
          kernel.limit};
}

std::string mfu_text(const StepAdvice& advice) {
  const std::string rate = fmt::format("{}{} TFLOPS", advice.has_all_flops ? "" : "at least ",
                                       brief(advice.flops / advice.step_ns / 1e3));
  if (!advice.mfu())
    return fmt::format("The step reaches {}. For its MFU, give the chip's peak with --peak-tflops.", rate);
  return fmt::format(
      "The step reaches {}, an MFU of {:.1f}%. The peak is taken as {:.1f} TFLOPS for 16-bit floats ({}); "
      "--peak-tflops sets it.",
      rate, 100 * *advice.mfu(), advice.peak.tflops, advice.peak.basis);
}

void show_rates(const StepAdvice& advice, std::size_t max_rows, Screen& screen) {
  if (advice.kernels.empty()) return;
  const auto kernels = std::span(advice.kernels).first(std::min(advice.kernels.size(), max_rows));
  const bool has_limits =
      std::ranges::any_of(kernels, [](const KernelRate& one) { return !one.limit.empty(); });
  std::vector<TableRow> rows;
  for (const KernelRate& kernel : kernels) rows.push_back(rate_row(kernel, advice.peak));
  screen.gap();
  screen.line("The longest kernels", Tone::kStrong);
  screen.table({"kernel", "calls", "time", "TFLOPS", "of peak", "GB/s", has_limits ? "limit" : ""}, rows,
               "lrrrrrl");
  if (advice.flops == 0) return;
  screen.gap();
  screen.paragraph(mfu_text(advice));
}

}  // namespace

void show_step_advice(const StepAdvice& advice, std::size_t max_rows, Screen& screen) {
  if (advice.step_ns > 0) {
    screen.line(headline_of(advice), Tone::kStrong);
    show_items(advice, max_rows, screen);
    show_parts(advice, screen);
    show_groups(advice, screen);
    show_rates(advice, max_rows, screen);
  } else {
    screen.line("The profile has no steps and no single kernels, so it cannot show why a step is slow.",
                Tone::kCaution);
    for (std::size_t i = 0; i < advice.items.size(); ++i) show_item(i + 1, advice.items[i], advice, screen);
  }
  if (!advice.notes.empty()) screen.gap();
  for (const Warning& note : advice.notes)
    screen.paragraph(fmt::format("Note: {}.", note.message), Tone::kCaution);
}

void show_top_advice(const StepAdvice& advice, const std::string& store_path, Screen& screen) {
  std::vector<TableRow> rows;
  for (const AdviceItem& item : std::span(advice.items).first(std::min(advice.items.size(), kTopAdviceItems)))
    rows.push_back({saving_text(item, advice), item.title});
  if (rows.empty()) return;
  screen.gap();
  screen.line("What to change first, and what it would save in a step", Tone::kStrong);
  screen.table({}, rows, "rl");
  screen.line(fmt::format("  `ascendtool advise {}` says why and how.", store_path), Tone::kFaint);
}

}  // namespace ascendtool::profile::report
