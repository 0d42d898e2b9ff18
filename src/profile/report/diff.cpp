#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iterator>

#include "base/text/number_text.h"
#include "base/text/text.h"
#include "profile/cost/kernel_group.h"
#include "profile/model/numbers.h"
#include "profile/report/outputs.h"

namespace ascendtool::profile::report {
namespace {

constexpr std::size_t kMaxDiffRows = 12;

std::string percent_text(const Change& change) {
  if (const std::optional<double> percent = change.percent()) return fmt::format("{:+.1f}%", *percent);
  return change.before == 0 && change.after > 0 ? "new" : "-";
}

std::string difference_text(double before_ns, double after_ns) {
  return (after_ns >= before_ns ? "+" : "") + duration_text(after_ns - before_ns);
}

std::string name_of(const StepChange& step) {
  const std::string before = step.before.name.value_or("all");
  return step.before.name == step.after.name ? before : before + " / " + step.after.name.value_or("all");
}

std::string_view subject_of(Measure measure) {
  if (measure == Measure::kKernels) return "The kernels take";
  return measure == Measure::kSteps ? "A step takes" : "The whole capture takes";
}

std::string_view measure_word(Measure measure) {
  if (measure == Measure::kKernels) return "kernels";
  return measure == Measure::kSteps ? "step" : "capture";
}

/// Returns the remarks, and the missing parts unless the gate lists those.
std::vector<Warning> remarks_of(const Diff& diff, const std::optional<SlowdownGate>& gate) {
  std::vector<Warning> remarks;
  for (const Gap& gap : diff.gaps) {
    if (gap.kind == GapKind::kMissing && (!gate || gate->allows_partial))
      remarks.push_back({WarningCode::kIncomplete, "", gap.cause});
  }
  remarks.insert(remarks.end(), diff.remarks.begin(), diff.remarks.end());
  return remarks;
}

std::string reason_of(const SlowdownGate& gate) {
  if (gate.is_too_slow || gate.passed()) return fmt::format("allows {}%", gate.max_percent);
  const auto is_unjudged = [](const Gap& gap) { return gap.kind == GapKind::kUnjudged; };
  return std::ranges::all_of(gate.completeness.gaps(), is_unjudged) ? "found no time to judge"
                                                                    : "did not see the whole of both runs";
}

void show_gate(const SlowdownGate& gate, Screen& screen) {
  screen.line(
      fmt::format("The gate {}: --fail-if-slower {}.", gate.passed() ? "passed" : "FAILED", reason_of(gate)),
      gate.passed() ? Tone::kGood : Tone::kBad);
  gate.completeness.show(screen);
}

void show_remarks(std::span<const Warning> remarks, Screen& screen) {
  for (const Warning& remark : remarks.first(std::min(remarks.size(), kMaxDiffRows)))
    screen.line(fmt::format("Note: {}.", remark.message), Tone::kCaution);
  if (remarks.size() > kMaxDiffRows)
    screen.line(fmt::format("  --json lists {} more.", remarks.size() - kMaxDiffRows), Tone::kFaint);
}

void show_answer(const Diff& diff, Screen& screen) {
  const Change& time = diff.compared_time();
  const std::optional<double> percent = time.percent();
  if (!percent) return screen.line("The two have no times in common.", Tone::kStrong);
  const std::string verdict =
      *percent == 0 ? "as long as before"
                    : fmt::format("{:.1f}% {}", std::fabs(*percent), *percent > 0 ? "longer" : "less");
  screen.line(fmt::format("{} {}: {}, from {}.", subject_of(diff.measure), verdict,
                          duration_text(*time.after), duration_text(*time.before)),
              *percent > 0 ? Tone::kCaution : Tone::kGood);
}

void show_steps(const Diff& diff, Screen& screen) {
  if (diff.steps.empty()) return;
  std::vector<TableRow> rows;
  for (const StepChange& step : std::span(diff.steps).first(std::min(diff.steps.size(), kMaxDiffRows))) {
    const auto& [before, after] = step;
    rows.push_back({name_of(step), duration_text(before.longest_ns), duration_text(after.longest_ns),
                    percent_text({before.longest_ns, after.longest_ns}),
                    difference_text(before.computing_ns, after.computing_ns),
                    difference_text(before.exposed_ns, after.exposed_ns),
                    difference_text(before.free_ns, after.free_ns),
                    difference_text(before.preparing_ns, after.preparing_ns)});
  }
  screen.gap();
  screen.line("Steps: the slowest rank's time, and what changed for the average rank", Tone::kStrong);
  screen.table(
      {"step", "before", "after", "change", "computing", "exposed communication", "free", "preparing"}, rows,
      "lrrrrrrr");
  if (diff.steps.size() > kMaxDiffRows)
    screen.line(
        fmt::format("  and {}; --json has them all", count_of(diff.steps.size() - kMaxDiffRows, "more step")),
        Tone::kFaint);
  if (diff.unpaired_steps > 0)
    screen.line(fmt::format("  Not shown, but counted in the mean: {} without a partner.",
                            count_of(diff.unpaired_steps, "step")),
                Tone::kFaint);
}

/// A large change is easier to grasp as a factor.
std::string factor_text(const Change& change) {
  return change.percent() >= 99.5 ? fmt::format("{:.2f} times", *change.after / *change.before)
                                  : percent_text(change);
}

std::string label_of(const KernelChange& change) {
  constexpr std::size_t kLongestLabel = 72;
  const std::string label = change.shapes.empty()
                                ? change.type
                                : label_of(KernelForm{.type = change.type, .input_shapes = change.shapes});
  return label.size() > kLongestLabel ? "..." + label.substr(label.size() - kLongestLabel + 3) : label;
}

std::vector<TableRow> rows_of(std::span<const KernelChange> changes, std::size_t max_rows) {
  std::vector<TableRow> rows;
  for (const KernelChange& change : changes) {
    const auto& [type, count, time, shapes] = change;
    if (rows.size() == max_rows || (time.before == time.after && count.before == count.after)) continue;
    rows.push_back({label_of(change), duration_text(*time.before), duration_text(*time.after),
                    difference_text(*time.before, *time.after), factor_text(time),
                    count.before == count.after ? brief(*count.after)
                                                : brief(*count.before) + " -> " + brief(*count.after)});
  }
  return rows;
}

std::string_view unit_of(const Diff& diff) { return diff.measure == Measure::kSteps ? "step" : "capture"; }

void show_kernels(const Diff& diff, const DiffView& view, Screen& screen) {
  if (diff.kernels.empty() || view.grouping) return;
  const std::vector<TableRow> rows = rows_of(diff.kernels, view.max_rows.value_or(kMaxDiffRows));
  screen.gap();
  if (rows.empty()) return screen.line("No operator type changed.");
  screen.line(fmt::format("Operator types that changed most, for one {} of one rank", unit_of(diff)),
              Tone::kStrong);
  screen.table({"type", "before", "after", "change", "", "calls"}, rows, "lrrrrr");
}

/// Unless the user asks for it, a breakdown in which nothing has changed by 0.5% of the whole is left out.
void show_breakdown(const Diff& diff, const GroupingNames& names, const DiffView& view, Screen& screen) {
  constexpr std::size_t kBriefRows = 5;
  const std::vector<KernelChange>& changes = (*diff.breakdowns)[static_cast<std::size_t>(names.grouping)];
  const std::vector<TableRow> rows =
      rows_of(changes, view.max_rows.value_or(view.grouping ? kMaxDiffRows : kBriefRows));
  const bool matters =
      !rows.empty() && std::fabs(*changes.front().time_ns.after - *changes.front().time_ns.before) >=
                           diff.compared_time().before.value_or(0) / 200;
  if (!view.grouping && !matters) return;
  screen.gap();
  if (changes.empty())
    return screen.line(fmt::format("The two cannot be compared by {0}: both must record it, and `ascendtool "
                                   "advise` names the profiler's options.",
                                   names.word),
                       Tone::kCaution);
  if (rows.empty())
    return screen.line(fmt::format("No {} changed.", names.word == "host" ? "call on the host" : names.word));
  screen.line(fmt::format("{}, for one {} of one rank", names.heading, unit_of(diff)), Tone::kStrong);
  screen.table({std::string(names.word), "before", "after", "change", "", "calls"}, rows, "lrrrrr");
}

void show_memory(const Diff& diff, Screen& screen) {
  const auto size_text = [](std::optional<double> bytes) {
    return bytes >= 0 ? byte_size(static_cast<std::uint64_t>(*bytes)) : "-";
  };
  std::vector<TableRow> rows;
  for (const auto& [name, change] :
       {std::pair("allocated", diff.peak_allocated_bytes), std::pair("reserved", diff.peak_reserved_bytes)}) {
    if (change.before || change.after)
      rows.push_back({name, size_text(change.before), size_text(change.after), percent_text(change)});
  }
  if (rows.empty()) return;
  screen.gap();
  screen.line("Peak memory of the fullest rank", Tone::kStrong);
  screen.table({"", "before", "after", "change"}, rows, "lrrr");
}

Json change_json(const Change& change) {
  return {{"before", whole_or_null(change.before)},
          {"after", whole_or_null(change.after)},
          {"percent", value_or_null(change.percent())}};
}

Json step_change_json(const StepChange& step) {
  const auto of = [&](double StepOverview::* time) {
    return change_json({step.before.*time, step.after.*time});
  };
  return {{"before", value_or_null(step.before.name)},      {"after", value_or_null(step.after.name)},
          {"step_ns", of(&StepOverview::longest_ns)},       {"computing_ns", of(&StepOverview::computing_ns)},
          {"exposed_ns", of(&StepOverview::exposed_ns)},    {"free_ns", of(&StepOverview::free_ns)},
          {"preparing_ns", of(&StepOverview::preparing_ns)}};
}

Json calls_json(const Change& count) { return {{"before", *count.before}, {"after", *count.after}}; }

Json kernel_json(const KernelChange& kernel) {
  return {
      {"type", kernel.type}, {"time_ns", change_json(kernel.time_ns)}, {"calls", calls_json(kernel.count)}};
}

Json breakdown_json(const KernelChange& change) {
  Json json{{"name", change.type}};
  if (!change.shapes.empty()) json["input_shapes"] = change.shapes;
  json.update({{"time_ns", change_json(change.time_ns)}, {"calls", calls_json(change.count)}});
  return json;
}

Json gate_json(const SlowdownGate& gate) {
  Json object{{"passed", gate.passed()}, {"most_percent", gate.max_percent}};
  gate.completeness.add_to(object);
  return object;
}

}  // namespace

void show_diff(const Diff& diff, const std::optional<SlowdownGate>& gate, const DiffView& view,
               Screen& screen) {
  show_answer(diff, screen);
  if (gate) show_gate(*gate, screen);
  show_remarks(remarks_of(diff, gate), screen);
  show_steps(diff, screen);
  show_kernels(diff, view, screen);
  for (const GroupingNames& names : kGroupings) {
    if (diff.breakdowns && view.grouping.value_or(names.grouping) == names.grouping)
      show_breakdown(diff, names, view, screen);
  }
  show_memory(diff, screen);
}

std::string diff_json(const Diff& diff, const std::optional<SlowdownGate>& gate) {
  std::vector<Warning> warnings = diff.warnings;
  std::ranges::move(remarks_of(diff, gate), std::back_inserter(warnings));
  Json json({{"slower_percent", value_or_null(diff.compared_time().percent())},
             {"measure", measure_word(diff.measure)},
             {"gate", gate ? gate_json(*gate) : Json()},
             {"step_ns", change_json(diff.step_ns)},
             {"kernel_ns", change_json(diff.kernel_ns)},
             {"peak_allocated_bytes", change_json(diff.peak_allocated_bytes)},
             {"peak_reserved_bytes", change_json(diff.peak_reserved_bytes)},
             {"steps", list_of(diff.steps, step_change_json)},
             {"unpaired_steps", diff.unpaired_steps},
             {"operators", list_of(diff.kernels, kernel_json)}});
  for (std::size_t i = 0; diff.breakdowns && i < kGroupings.size(); ++i)
    json[std::string(kGroupings[i].json_key)] = list_of((*diff.breakdowns)[i], breakdown_json);
  json["warnings"] = warnings_json(warnings);
  return json_document(json);
}

}  // namespace ascendtool::profile::report
