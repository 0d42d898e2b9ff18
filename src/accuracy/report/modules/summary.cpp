#include "accuracy/report/modules/summary.h"

#include "accuracy/report/operators/answer.h"
#include "base/stable_sort.h"
#include "base/text/number_text.h"
#include "base/text/text.h"

namespace ascendtool::report::modules {
namespace {

using compare::modules::Jump;
using compare::modules::Status;
using compare::modules::View;

constexpr std::size_t kResultsListed = 20;

std::size_t node_count(const Summary& summary) { return summary.compared + summary.not_compared; }

Tone tone_of(const Summary& summary) {
  if (!summary.has_golden) return Tone::kStrong;
  if (summary.first_divergence) return Tone::kBad;
  const bool is_clean = summary.verdict == Verdict::kNone && !summary.has_too_few_matches() &&
                        summary.has_values && summary.unreadable_files == 0 &&
                        summary.count(Status::kError) == 0;
  return is_clean ? Tone::kGood : Tone::kCaution;
}

/// An API's own name does not say where in the model it is.
std::string located(const std::string& name, const std::string& module) {
  return module.empty() ? name : fmt::format("{} in {}", name, dump::parse_node_name(module).path);
}

void show_divergence(const Jump& first, double floor, Screen& screen) {
  std::vector<TableRow> rows;
  if (!first.module.empty()) {
    const dump::NodeName module = dump::parse_node_name(first.module);
    rows.push_back({"In the model", fmt::format("{} ({})", module.path, module.class_name)});
  }
  const std::string golden = located(first.golden_name, first.golden_module);
  if (golden != located(first.name, first.module)) rows.push_back({"Golden", golden});
  rows.push_back({"Error", fmt::format("{}; before it at most {}; floor {}", brief(first.error),
                                       brief(first.earlier), brief(floor))});
  screen.table({}, rows, "ll");
}

void show_suspects(const Summary& summary, Screen& screen) {
  if (summary.suspects.empty()) return;
  std::vector<TableRow> rows;
  rows.reserve(summary.suspects.size());
  for (const Jump& suspect : summary.suspects)
    rows.push_back({brief(suspect.error), brief(suspect.earlier), located(suspect.name, suspect.module)});
  screen.gap();
  screen.line(
      summary.verdict == Verdict::kNone
          ? "Suspects, should the result still be wrong (the error rises most here, but within bounds):"
          : "Suspects, where the error rises most:",
      Tone::kStrong);
  screen.table({"error", "before", "node"}, rows, "rrl");
}

void show_result(const Summary& summary, View view, Screen& screen) {
  screen.line(summary.label().empty() ? headline_of(summary)
                                      : fmt::format("In {}: {}", summary.label(), headline_of(summary)),
              tone_of(summary));
  if (summary.first_divergence) show_divergence(*summary.first_divergence, summary.floor, screen);
  if (summary.first_overflow)
    screen.line(fmt::format("NaN or Inf starts at {}.", *summary.first_overflow), Tone::kBad);
  if (!summary.has_golden) return;
  show_suspects(summary, screen);
  screen.gap();
  screen.line(fmt::format("Matched {} of {}.", summary.compared, count_of(node_count(summary), "node")),
              Tone::kStrong);
  screen.line(fmt::format("  {}: {} pass, {} warning, {} error, {} unmatched",
                          view == View::kTable ? "Rows" : "Nodes", summary.count(Status::kPass),
                          summary.count(Status::kWarning), summary.count(Status::kError),
                          summary.count(Status::kUnmatched)));
  if (!summary.target_only.empty()) screen.line("  Unmatched in the target: " + summary.target_only);
  if (!summary.golden_only.empty()) screen.line("  Unmatched in the golden: " + summary.golden_only);
}

TableRow overview_row(const Summary& summary) {
  if (!summary.has_golden)
    return {summary.label(),
            std::to_string(node_count(summary)),
            "",
            "",
            "",
            summary.first_overflow.value_or("")};
  const bool is_inconclusive = summary.verdict == Verdict::kNone && summary.has_too_few_matches();
  return {summary.label(),
          fmt::format("{} of {}", summary.compared, node_count(summary)),
          std::to_string(summary.count(Status::kWarning)),
          std::to_string(summary.count(Status::kError)),
          is_inconclusive ? "inconclusive" : verdict_word(summary.verdict),
          summary.first_divergence ? summary.first_divergence->name : ""};
}

void show_overview(const Run& run, Screen& screen) {
  std::vector<const Summary*> listed;
  listed.reserve(run.results.size());
  for (const Summary& summary : run.results) listed.push_back(&summary);
  if (listed.size() > kResultsListed) {
    sort_stably(listed, std::greater(), [](const Summary* summary) { return tone_of(*summary); });
    listed.resize(kResultsListed);
  }
  std::vector<TableRow> rows;
  rows.reserve(listed.size());
  for (const Summary* summary : listed) rows.push_back(overview_row(*summary));
  screen.gap();
  screen.line(listed.size() < run.results.size()
                  ? fmt::format("The worst {} of {} dumps:", listed.size(), run.results.size())
                  : "All dumps:",
              Tone::kStrong);
  screen.table(run.results.front().has_golden
                   ? TableRow{"", "matched", "warnings", "errors", "verdict", "first divergence"}
                   : TableRow{"", "nodes"},
               rows, "lrrrll");
}

}  // namespace

std::string headline_of(const Summary& summary) {
  const std::string nodes = count_of(node_count(summary), "node");
  if (!summary.has_golden)
    return fmt::format("The graph has {}. Nothing was compared, as there is no golden (-gp).", nodes);
  if (summary.first_divergence && summary.has_too_few_matches()) {
    return fmt::format("The error shows at {}, but may start earlier: only {} of {} are matched.",
                       summary.first_divergence->name, summary.compared, nodes);
  }
  if (summary.first_divergence) return fmt::format("The error starts at {}.", summary.first_divergence->name);
  if (summary.verdict == Verdict::kAccumulates && summary.last_forward) {
    return fmt::format("The error accumulates, and no single operator causes it: it reaches {} at {}.",
                       brief(summary.last_forward->error), summary.last_forward->name);
  }
  if (summary.has_too_few_matches())
    return fmt::format("Inconclusive: only {} of {} are matched.", summary.compared, nodes);
  if (!summary.has_values) return "No values were compared: no matched node has a tensor for a result.";
  return fmt::format("No divergence{}: the largest error is {}, and the floor {}.",
                     summary.unreadable_files > 0 ? " in what could be read" : "",
                     brief(summary.largest_error), brief(summary.floor));
}

void show_run(const Run& run, View view, Screen& screen) {
  show_result(run.leading(), view, screen);
  if (run.results.size() > 1) show_overview(run, screen);
}

}  // namespace ascendtool::report::modules
