#include "accuracy/report/answer.h"

#include "base/text/number_text.h"
#include "base/text/text.h"

namespace ascendtool::report {
namespace {

using diagnosis::Coverage;
using diagnosis::Diagnosis;
using diagnosis::Finding;

bool is_quantised(const Diagnosis& diagnosis) {
  return diagnosis.precision == diagnosis::Precision::kQuantised;
}

std::string healthy_figures(const Diagnosis& diagnosis, double largest) {
  if (largest <= diagnosis.floor)
    return fmt::format("the largest error is {}, and the floor {}", brief(largest), brief(diagnosis.floor));
  return fmt::format("the error grows to {} without ever {} above the floor of {}", brief(largest),
                     diagnosis.jump_factor > 2 ? "tripling" : "doubling", brief(diagnosis.floor));
}

Answer healthy_answer(const Diagnosis& diagnosis) {
  const Coverage& coverage = diagnosis.coverage;
  const std::string figures = healthy_figures(diagnosis, diagnosis.largest_error.value_or(0));
  if (coverage.is_thin()) {
    Answer answer{fmt::format("Inconclusive: {}.", coverage.shortfall()), Tone::kCaution, true};
    if (diagnosis.largest_error)
      answer.notes = {fmt::format("What was compared shows no divergence: {}.", figures)};
    return answer;
  }
  if (!diagnosis.largest_error) {
    return {fmt::format("No values were compared: no matched {} has a tensor for a result.", coverage.noun),
            Tone::kCaution};
  }
  if (!diagnosis.gaps.empty()) {
    return {fmt::format("Inconclusive: {}.", diagnosis.gaps.front().cause),
            Tone::kCaution,
            true,
            {fmt::format("What was compared shows no divergence: {}.", figures)}};
  }
  const std::string scope = coverage.is_selection || coverage.is_partial
                                ? fmt::format(" among the selected {}s", coverage.noun)
                                : "";
  return {fmt::format("No divergence{}: {}.", scope, figures), Tone::kGood};
}

Answer divergence_answer(const Finding& first, const Coverage& coverage) {
  if (coverage.is_thin()) {
    return {fmt::format("The error shows at {}, but may start earlier: {}.", first.label.title,
                        coverage.shortfall()),
            Tone::kBad};
  }
  Answer answer{fmt::format("The error starts at {}.", first.label.title), Tone::kBad};
  if (coverage.is_selection || coverage.is_partial) {
    answer.notes = {
        fmt::format("Only {} checked, so the error may have started earlier, in one that was not.",
                    coverage.checked == 1 ? fmt::format("one {} was", coverage.noun)
                                          : fmt::format("{} {}s were", coverage.checked, coverage.noun))};
  }
  return answer;
}

Answer verdict_answer(const Diagnosis& diagnosis) {
  if (diagnosis.verdict == Verdict::kInputsDiffer) {
    return {fmt::format("The inputs differ: {}.", diagnosis.differing_input),
            Tone::kBad,
            false,
            {"Feed both runs the same data; until then no other error means anything."}};
  }
  if (diagnosis.first_divergence) return divergence_answer(*diagnosis.first_divergence, diagnosis.coverage);
  if (diagnosis.verdict == Verdict::kNone || !diagnosis.final_error) return healthy_answer(diagnosis);
  return {fmt::format("The error accumulates, and no single operator causes it: it reaches {} at {}.",
                      brief(diagnosis.final_error->error), diagnosis.final_error->name),
          Tone::kCaution};
}

}  // namespace

Answer answer_of(const Diagnosis& diagnosis) {
  Answer answer = verdict_answer(diagnosis);
  if (is_quantised(diagnosis)) {
    answer.notes.push_back(
        fmt::format("The run is quantised, so only gross faults pass the floor of {}; the suspects are the "
                    "place to look.",
                    brief(diagnosis.floor)));
  }
  if (diagnosis.coverage.ordered_by_name) {
    answer.notes.emplace_back(
        "The files have no timestamps, so their names gave the order, and the first divergence and the "
        "suspects may only have inherited the error. List the files in execution order with --pairs.");
  }
  return answer;
}

const char* verdict_word(Verdict verdict) {
  switch (verdict) {
    case Verdict::kInputsDiffer: return "inputs_differ";
    case Verdict::kDivergence: return "divergence";
    case Verdict::kAccumulates: return "accumulates";
    case Verdict::kNone: break;
  }
  return "none";
}

const char* overview_word(const Diagnosis& diagnosis) {
  return answer_of(diagnosis).inconclusive ? "inconclusive" : verdict_word(diagnosis.verdict);
}

Json verdict_json(const Diagnosis& diagnosis) {
  return {{"verdict", verdict_word(diagnosis.verdict)},
          {"first_divergence", diagnosis.first_divergence ? Json(diagnosis.first_divergence->name) : Json()},
          {"suspects", list_of(diagnosis.suspects, [](const Finding& suspect) { return suspect.name; })}};
}

void show_suspects(const Diagnosis& diagnosis, Screen& screen) {
  if (diagnosis.suspects.empty()) return;
  const auto row_of = [&](std::string error, std::string before, std::string inputs, std::string step) {
    TableRow row{std::move(error), std::move(before)};
    if (diagnosis.has_input_errors) row.push_back(std::move(inputs));
    row.push_back(std::move(step));
    return row;
  };
  std::vector<TableRow> rows;
  rows.reserve(diagnosis.suspects.size());
  for (const Finding& suspect : diagnosis.suspects) {
    rows.push_back(row_of(brief(suspect.error), brief(suspect.earlier),
                          suspect.inherited ? brief(*suspect.inherited) : "-", suspect.label.located()));
  }
  screen.gap();
  const bool looks_healthy = diagnosis.verdict == Verdict::kNone && !is_quantised(diagnosis);
  screen.line(
      looks_healthy
          ? "Suspects, should the result still be wrong (the error rises most here, but within bounds):"
          : "Suspects, where the error rises most:",
      Tone::kStrong);
  screen.table(row_of("error", "before", "inputs", std::string(diagnosis.coverage.noun)), rows,
               diagnosis.has_input_errors ? "rrrl" : "rrl");
}

}  // namespace ascendtool::report
