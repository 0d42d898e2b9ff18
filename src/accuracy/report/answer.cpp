#include "accuracy/report/answer.h"

#include <array>

#include "accuracy/report/explanation.h"
#include "base/text/number_text.h"
#include "base/text/text.h"

namespace ascendtool::report {
namespace {

using diagnosis::Coverage;
using diagnosis::Diagnosis;
using diagnosis::Finding;

constexpr double kBlindingError = 0.25;

std::string healthy_figures(const Diagnosis& diagnosis) {
  const double largest = diagnosis.largest_error.value_or(0);
  if (!diagnosis.has_golden) return "each replayed call follows from its own inputs";
  if (largest <= diagnosis.floor)
    return fmt::format("the largest error is {}, and the floor {}", brief(largest), brief(diagnosis.floor));
  return fmt::format(
      diagnosis.from_statistics
          ? fmt::runtime("the statistics drift by up to {}, but at no step clearly")
          : fmt::runtime("the error grows to {}, but no step adds more than rounding explains"),
      brief(largest));
}

/// Returns a call that fails a replay whose formula could not be confirmed.
const Finding* doubtful_replay(const Diagnosis& diagnosis) {
  return diagnosis.suspects.empty() || !diagnosis.suspects.front().replay ? nullptr
                                                                          : &diagnosis.suspects.front();
}

Answer healthy_answer(const Diagnosis& diagnosis) {
  const Coverage& coverage = diagnosis.coverage;
  const std::string figures = healthy_figures(diagnosis);
  const std::string so_far = diagnosis.has_golden
                                 ? fmt::format("What was compared shows no divergence: {}.", figures)
                                 : fmt::format("So far, {}.", figures);
  const bool has_evidence = diagnosis.has_golden ? diagnosis.largest_error.has_value() : coverage.checked > 0;
  if (const Finding* suspect = doubtful_replay(diagnosis)) {
    return {fmt::format("Inconclusive: {} may compute wrongly.", suspect->label.located()),
            Tone::kCaution,
            true,
            {fmt::format(
                "The relative distance of its output from what our formula gives is {}, where {} is normal. "
                "Nothing in this dump shows that the formula is right for this call; a golden that "
                "makes the same call would.",
                brief(suspect->replay->residual), brief(suspect->replay->limit))}};
  }
  if (coverage.is_thin()) {
    Answer answer{fmt::format("Inconclusive: {}.", coverage.shortfall()), Tone::kCaution, true};
    if (has_evidence) answer.notes = {so_far};
    return answer;
  }
  if (!has_evidence && diagnosis.have_tokens_parted)
    return {"No divergence until the two runs chose different tokens.", Tone::kGood};
  if (!has_evidence) {
    return {fmt::format("No values were compared: no matched {} has a tensor for a result.", coverage.noun),
            Tone::kCaution};
  }
  if (!diagnosis.gaps.empty()) {
    return {fmt::format("Inconclusive: {}.", diagnosis.gaps.front().cause), Tone::kCaution, true, {so_far}};
  }
  const std::string scope = coverage.is_selection || coverage.is_partial
                                ? fmt::format(" among the selected {}s", coverage.noun)
                                : "";
  if (!diagnosis.has_golden)
    return {fmt::format("No wrong kernel: {}.", figures),
            Tone::kGood,
            false,
            {"Wrong weights, arguments or inputs show only against a golden (-gp)."}};
  return {fmt::format("No divergence{}: {}.", scope, figures), Tone::kGood};
}

Answer divergence_answer(const Finding& first, const Coverage& coverage) {
  if (coverage.is_thin() && !first.replay) {
    return {fmt::format("The error shows at {}, but may start earlier: {}.", first.label.title,
                        coverage.shortfall()),
            Tone::kBad};
  }
  Answer answer{fmt::format("The error starts at {}.", first.label.timed(first.label.title)), Tone::kBad};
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
    return {fmt::format("The inputs differ: {}.", diagnosis.differing_input), Tone::kBad};
  }
  if (diagnosis.first_divergence) return divergence_answer(*diagnosis.first_divergence, diagnosis.coverage);
  if (const std::optional<Finding>& trace = diagnosis.first_trace) {
    return {fmt::format("Inconclusive: the statistics jump by {} at {}, but the fault may lie earlier.",
                        brief(trace->error), trace->label.located()),
            Tone::kCaution, true};
  }
  if (diagnosis.verdict == Verdict::kNone || !diagnosis.final_error) return healthy_answer(diagnosis);
  return {fmt::format("The error accumulates, and no single operator causes it: it reaches {} at {}.",
                      brief(diagnosis.final_error->error), diagnosis.final_error->name),
          Tone::kCaution};
}

const char* suspects_heading(const Diagnosis& diagnosis) {
  if (!diagnosis.has_golden) return "Suspects, whose outputs do not follow from their inputs:";
  if (diagnosis.suspects.front().replay)
    return "Suspects, which fail their replay or where the error rises most:";
  return diagnosis.verdict == Verdict::kNone
             ? "Suspects, should the result still be wrong (the error rises most here, but within bounds):"
             : "Suspects, where the error rises most:";
}

}  // namespace

Answer answer_of(const Diagnosis& diagnosis) {
  Answer answer = verdict_answer(diagnosis);
  if (diagnosis.first_divergence) {
    answer.explanation = explain_cause(diagnosis);
    if (std::string step = suggest_next_step(diagnosis); !step.empty())
      answer.notes.push_back(std::move(step));
  }
  if (!diagnosis.other_cause.empty()) answer.notes.push_back(diagnosis.other_cause);
  const bool has_error = diagnosis.verdict != Verdict::kNone || diagnosis.first_trace;
  if (has_error && diagnosis.verdict != Verdict::kInputsDiffer && !diagnosis.dropout.empty()) {
    answer.notes.push_back(
        fmt::format("Dropout is active in {}. It drops other values in each run, so switch it off on both "
                    "sides: call model.eval(), or set its probability to 0.",
                    diagnosis.dropout));
  }
  if (!diagnosis.first_divergence && diagnosis.largest_error > kBlindingError) {
    answer.tone = Tone::kCaution;
    answer.notes.emplace_back("An error this large can hide a fault in any step that was not replayed.");
  }
  if (diagnosis.parted) answer.notes.push_back(explain_parting(*diagnosis.parted));
  if (diagnosis.is_quantised && diagnosis.has_golden) {
    answer.notes.push_back(
        fmt::format("The run is quantised, or as noisy as if it were, so an error of up to {} is normal.",
                    brief(diagnosis.floor)));
  }
  if (diagnosis.final_error && diagnosis.has_golden)
    answer.notes.push_back(describe_final_error(*diagnosis.final_error));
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
  Json json{
      {"verdict", verdict_word(diagnosis.verdict)},
      {"first_divergence", diagnosis.first_divergence ? Json(diagnosis.first_divergence->name) : Json()},
      {"suspects", list_of(diagnosis.suspects, [](const Finding& suspect) { return suspect.name; })}};
  json.update(explanation_json(diagnosis));
  return json;
}

void show_suspects(const Diagnosis& diagnosis, Screen& screen) {
  if (diagnosis.suspects.empty()) return;
  const bool has_replays = diagnosis.suspects.front().replay.has_value();
  const auto shown_cells = [&](const TableRow& all) {
    const std::array is_shown{diagnosis.has_golden, diagnosis.has_golden, diagnosis.has_input_errors,
                              has_replays, true};
    TableRow row;
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (is_shown[i]) row.push_back(all[i]);
    }
    return row;
  };
  const TableRow header =
      shown_cells({"error", "before", "inputs", "replay", std::string(diagnosis.coverage.noun)});
  std::vector<TableRow> rows;
  rows.reserve(diagnosis.suspects.size());
  for (const Finding& suspect : diagnosis.suspects) {
    rows.push_back(
        shown_cells({suspect.has_error ? brief(suspect.error) : "-", brief(suspect.earlier),
                     suspect.inherited ? brief(*suspect.inherited) : "-",
                     suspect.replay ? brief(suspect.replay->residual) : "-", suspect.label.located()}));
  }
  screen.gap();
  screen.line(suspects_heading(diagnosis), Tone::kStrong);
  screen.table(header, rows, std::string(header.size() - 1, 'r') + "l");
}

}  // namespace ascendtool::report
