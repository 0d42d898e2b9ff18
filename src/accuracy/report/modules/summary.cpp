#include "accuracy/report/modules/summary.h"

#include "accuracy/report/answer.h"
#include "base/stable_sort.h"
#include "base/text/number_text.h"
#include "base/text/text.h"

namespace ascendtool::report::modules {
namespace {

using compare::modules::Status;
using compare::modules::View;

constexpr std::size_t kResultsListed = 20;

std::size_t node_count(const Summary& summary) { return summary.diagnosis.coverage.total; }

void show_divergence(const Summary& summary, const diagnosis::Finding& first, Screen& screen) {
  std::vector<TableRow> rows;
  if (!summary.diverging_module.empty()) rows.push_back({"In the model", summary.diverging_module});
  const std::string golden = summary.diverging_partner.located();
  if (golden != first.label.located()) rows.push_back({"Golden", golden});
  rows.push_back({"Error", fmt::format("{}; before it at most {}; floor {}", brief(first.error),
                                       brief(first.earlier), brief(summary.diagnosis.floor))});
  screen.table({}, rows, "ll");
}

void show_result(const Summary& summary, View view, Screen& screen) {
  const Answer answer = summary_answer(summary);
  screen.line(
      summary.label().empty() ? answer.headline : fmt::format("In {}: {}", summary.label(), answer.headline),
      answer.tone);
  if (const auto& first = summary.diagnosis.first_divergence) show_divergence(summary, *first, screen);
  for (const std::string& note : answer.notes) screen.paragraph(note);
  if (summary.first_overflow)
    screen.line(fmt::format("NaN or Inf starts at {}.", *summary.first_overflow), Tone::kBad);
  if (!summary.has_golden) return;
  show_suspects(summary.diagnosis, screen);
  screen.gap();
  screen.line(fmt::format("Matched {} of {}.", summary.compared(), count_of(node_count(summary), "node")),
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
  const std::optional<diagnosis::Finding>& first = summary.diagnosis.first_divergence;
  return {summary.label(),
          fmt::format("{} of {}", summary.compared(), node_count(summary)),
          std::to_string(summary.count(Status::kWarning)),
          std::to_string(summary.count(Status::kError)),
          overview_word(summary.diagnosis),
          first ? first->name : ""};
}

void show_overview(const Run& run, Screen& screen) {
  std::vector<const Summary*> listed;
  listed.reserve(run.results.size());
  for (const Summary& summary : run.results) listed.push_back(&summary);
  if (listed.size() > kResultsListed) {
    sort_stably(listed, std::greater(), [](const Summary* summary) { return summary_answer(*summary).tone; });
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

Answer summary_answer(const Summary& summary) {
  if (!summary.has_golden) {
    return {fmt::format("The graph has {}. Nothing was compared, as there is no golden (-gp).",
                        count_of(node_count(summary), "node")),
            Tone::kStrong};
  }
  Answer answer = answer_of(summary.diagnosis);
  if (answer.tone == Tone::kGood && summary.count(Status::kError) > 0) answer.tone = Tone::kCaution;
  return answer;
}

void show_run(const Run& run, View view, Screen& screen) {
  // The answer below is for one dump, so it would hide that others are missing.
  for (const Gap& gap : run.gaps)
    screen.line(fmt::format("Not all was compared: {}.", gap.cause), Tone::kCaution);
  show_result(run.leading(), view, screen);
  if (run.results.size() > 1) show_overview(run, screen);
}

}  // namespace ascendtool::report::modules
