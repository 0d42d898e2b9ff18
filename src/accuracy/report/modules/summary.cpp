#include "accuracy/report/modules/summary.h"

#include "accuracy/report/answer.h"
#include "accuracy/report/explanation.h"
#include "accuracy/report/modules/origins.h"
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
  const diagnosis::Explanation& why = summary.diagnosis.explanation;
  std::vector<TableRow> rows;
  if (!summary.diverging_module.empty()) rows.push_back({"In the model", summary.diverging_module});
  if (!why.source.empty()) rows.push_back({"Source", why.source});
  const std::string golden = summary.diverging_partner.located();
  if (!golden.empty() && golden != first.label.located()) rows.push_back({"Golden", golden});
  rows.push_back({"Tensor", why.tensor});
  if (first.replay) {
    rows.push_back(
        {"Replay", fmt::format("its relative distance from what its inputs give is {}; up to {} is normal",
                               brief(first.replay->residual), brief(first.replay->limit))});
  }
  if (why.cause == diagnosis::Cause::kWeights && why.detail.empty()) {
    rows.push_back({"Error", brief(first.error)});
  } else if (first.has_error) {
    rows.push_back({"Error", fmt::format("{}; before it at most {}; floor {}", brief(first.error),
                                         brief(first.earlier), brief(summary.diagnosis.floor))});
  }
  screen.table({}, rows, "ll");
}

void show_tensor_config(const Summary& summary, Screen& screen) {
  const Json config = tensor_dump_config(summary);
  if (config.is_null()) return;
  screen.gap();
  screen.paragraph(
      "Statistics cannot show a small fault. To check the suspects, dump them as tensors with this "
      "config.json for msprobe, and compare again. The target's dump alone can then be replayed.");
  screen.line("  " + config.dump(-1, ' ', false, Json::error_handler_t::replace));
}

void show_counts(const Summary& summary, View view, Screen& screen) {
  screen.line(fmt::format("Matched {} of {}.", summary.compared(), count_of(node_count(summary), "node")),
              Tone::kStrong);
  screen.line(fmt::format("  {}: {} pass, {} warning, {} error, {} unmatched",
                          view == View::kTable ? "Rows" : "Nodes", summary.count(Status::kPass),
                          summary.count(Status::kWarning), summary.count(Status::kError),
                          summary.count(Status::kUnmatched)));
  if (summary.named_node_passes)
    screen.line("  These are msprobe's rules, which miss this fault: they count the named node as a pass.");
  if (!summary.target_only.empty()) screen.line("  Unmatched in the target: " + summary.target_only);
  if (!summary.golden_only.empty()) screen.line("  Unmatched in the golden: " + summary.golden_only);
}

void show_origins(const Origins& origins, const Summary& leading, Screen& screen) {
  for (const std::string& note : origins.notes_for(leading)) {
    if (note.starts_with(kOverflowStart)) {
      screen.line(note, Tone::kBad);
    } else {
      screen.paragraph(note);
    }
  }
}

void show_result(const Run& run, View view, Screen& screen) {
  const Summary& summary = run.leading();
  const Answer answer = summary_answer(summary);
  screen.line(
      summary.label().empty() ? answer.headline : fmt::format("In {}: {}", summary.label(), answer.headline),
      answer.tone);
  if (const auto& first = summary.diagnosis.first_divergence) {
    screen.paragraph(answer.explanation);
    show_divergence(summary, *first, screen);
  }
  for (const std::string& note : answer.notes) screen.paragraph(note);
  show_origins(Origins(run), summary, screen);
  if (!summary.is_judged()) return;
  show_suspects(summary.diagnosis, screen);
  show_tensor_config(summary, screen);
  screen.gap();
  if (summary.has_golden) show_counts(summary, view, screen);
  if (summary.diagnosis.replays) screen.paragraph(describe_replays(*summary.diagnosis.replays));
}

/// The statuses follow msprobe's rules, which can disagree with the verdict.
std::string explain_errors(const Summary& summary) {
  std::vector<std::string> reasons;
  reasons.reserve(summary.error_reasons.size());
  for (const auto& [reason, count] : summary.error_reasons)
    reasons.push_back(fmt::format(
        "{} ({})", compare::modules::reason_table()[static_cast<std::size_t>(reason)].text, count));
  return fmt::format(
      "msprobe's rules still count {}: {}. Those rules judge each node alone, and the error starts at none "
      "of them.",
      count_of(summary.count(Status::kError), "error"), join(reasons, "; "));
}

void add_shape_notes(const compare::modules::ShapeCounts& shapes, std::vector<std::string>& notes) {
  if (shapes.other_layout > 0)
    notes.push_back(fmt::format("Aligned the layouts of {}, to compare them element by element.",
                                count_of(shapes.other_layout, "tensor")));
  for (const mapping::Padding& sizes : shapes.paddings) {
    notes.push_back(
        fmt::format("The vocabulary has {} entries in the target and {} in the golden. The extra ones were "
                    "left out as padding.",
                    sizes.target, sizes.golden));
  }
  if (shapes.estimated > 0) {
    notes.push_back(
        fmt::format("Only the statistics of {} were compared, as the shapes do not fit or a file is missing. "
                    "The first is {}.",
                    count_of(shapes.estimated, "result"), shapes.first_estimated));
  }
}

TableRow overview_row(const Summary& summary) {
  if (!summary.is_judged())
    return {summary.label(),
            std::to_string(node_count(summary)),
            "",
            "",
            "",
            summary.overflow_onset ? summary.overflow_onset->node : ""};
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
  const Summary& first = run.results.front();
  screen.table(first.is_judged() ? TableRow{"", first.has_golden ? "matched" : "replayed", "warnings",
                                            "errors", "verdict", "first divergence"}
                                 : TableRow{"", "nodes"},
               rows, "lrrrll");
}

}  // namespace

Answer summary_answer(const Summary& summary) {
  if (!summary.is_judged()) {
    return {fmt::format("The graph has {}. Nothing was compared, as there is no golden (-gp).",
                        count_of(node_count(summary), "node")),
            Tone::kStrong};
  }
  Answer answer = answer_of(summary.diagnosis);
  add_shape_notes(summary.shapes, answer.notes);
  if (summary.diagnosis.first_divergence || summary.count(Status::kError) == 0) return answer;
  if (answer.tone == Tone::kGood) answer.tone = Tone::kCaution;
  answer.notes.push_back(explain_errors(summary));
  return answer;
}

Json tensor_dump_config(const Summary& summary) {
  if (summary.diagnosis.first_divergence || summary.suspect_modules.empty()) return nullptr;
  // A process outside a distributed job has no rank, and a list of ranks would dump nothing there.
  const bool has_rank = summary.rank_folder.starts_with("rank") && summary.rank_folder != "rank";
  const auto list_with = [](const std::optional<std::uint64_t>& number) {
    return number ? Json::array({*number}) : Json::array();
  };
  return {{"task", "tensor"},
          {"dump_path", "suspects_dump"},
          {"level", "mix"},
          {"step", list_with(summary.step)},
          {"rank", list_with(has_rank ? summary.rank : std::nullopt)},
          {"tensor", {{"list", summary.suspect_modules}, {"data_mode", Json::array({"all"})}}}};
}

void show_run(const Run& run, View view, Screen& screen) {
  // The answer below is for one dump, so it would hide that others are missing.
  for (const Gap& gap : run.gaps)
    screen.line(fmt::format("Not all was compared: {}.", gap.cause), Tone::kCaution);
  show_result(run, view, screen);
  if (run.results.size() > 1) show_overview(run, screen);
}

}  // namespace ascendtool::report::modules
