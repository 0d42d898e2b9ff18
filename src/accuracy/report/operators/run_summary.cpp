#include <algorithm>

#include "accuracy/report/operators/answer.h"
#include "accuracy/report/operators/summary.h"
#include "base/text/number_text.h"
#include "base/text/text.h"

namespace ascendtool::report {
namespace {

using compare::Judgement;
using compare::OperatorError;
using compare::Result;
using compare::Row;

std::string describe_inputs(const OperatorError& error, double floor) {
  if (!error.inherited) return "none of them could be compared";
  const char* const quality = *error.inherited <= floor            ? "good"
                              : 2 * *error.inherited < error.error ? "much better"
                                                                   : "as wrong, so look at what feeds it";
  return fmt::format("{}: error at most {}", quality, brief(*error.inherited));
}

std::string describe_figures(const Row& row) {
  if (!row.measurement) return "";
  if (row.measurement->cosine_case == metrics::CosineCase::kOneZero) return "one side is all zero";
  const Metrics& values = row.measurement->finite_values.value_or(row.measurement->values);
  if (!std::isfinite(values.max_absolute_error)) return "one side has NaN or Inf where the other has not";
  return fmt::format("cosine {}, largest absolute error {}", fixed6(values.cosine_similarity),
                     brief(values.max_absolute_error));
}

void show_first_divergence(const Result& result, const Judgement& judgement, const OperatorError& first,
                           Screen& screen) {
  const compare::OperatorInfo& op = result.operator_of(first);
  const Row& row = result.rows[first.row];
  std::vector<TableRow> facts;
  if (result.subject.paired_by == compare::PairedBy::kNetwork) {
    facts.push_back({"In the model", op.origins.empty() ? "nothing: the compiler inserted it"
                                                        : replace_all(op.origins, ",", ", ")});
  }
  facts.push_back({"Tensor", fmt::format("{}, {} {}", row.tensor_name(), traits(row.target_type).name,
                                         shape_text(row.shape))});
  facts.push_back({"Error", fmt::format("{} (relative Euclidean distance); before it at most {}; floor {}",
                                        brief(first.error), brief(first.earlier), brief(judgement.floor))});
  facts.push_back({"", describe_figures(row)});
  if (judgement.verdict == Verdict::kDivergence)
    facts.push_back({"Its inputs", describe_inputs(first, judgement.floor)});
  screen.table({}, facts, "ll");
}

void show_suspects(const Result& result, const Judgement& judgement, Screen& screen) {
  if (judgement.suspects.empty()) return;
  std::vector<TableRow> rows;
  rows.reserve(judgement.suspects.size());
  for (const std::size_t suspect : judgement.suspects) {
    const OperatorError& error = judgement.errors[suspect];
    rows.push_back({brief(error.error), brief(error.earlier), error.inherited ? brief(*error.inherited) : "-",
                    name_and_type(result.operator_of(error))});
  }
  screen.gap();
  const bool accuses_nobody = judgement.verdict == Verdict::kNone && !judgement.quantised;
  screen.line(
      accuses_nobody
          ? "Suspects, should the result still be wrong (the error rises most here, but within bounds):"
          : "Suspects, where the error rises most:",
      Tone::kStrong);
  screen.table({"error", "before", "inputs", "operator"}, rows, "rrrl");
}

void show_overflow(const Result& result, Screen& screen) {
  const auto overflows = [](const Row& row) { return row.overflow.value_or(false); };
  const auto first = std::ranges::find_if(result.rows, overflows);
  if (first == result.rows.end()) return;
  const auto count = static_cast<std::size_t>(std::ranges::count_if(result.rows, overflows));
  screen.gap();
  screen.line(
      fmt::format("float16 overflows in {}, first in {}.", count_of(count, "tensor"), first->tensor_name()),
      Tone::kCaution);
}

void show_coverage(const Result& result, Screen& screen) {
  const compare::Coverage& coverage = result.coverage;
  screen.gap();
  screen.line(fmt::format("Compared {} of {}{}", coverage.compared, count_of(coverage.total, "tensor"),
                          coverage.causes.empty() ? "." : ". Not compared:"),
              Tone::kStrong);
  std::vector<TableRow> rows;
  rows.reserve(coverage.causes.size());
  for (const compare::CauseCount& cause : coverage.causes) {
    rows.push_back({std::to_string(cause.count),
                    fmt::format("{} ({}{})", cause.cause, result.rows[cause.first_row].tensor_name(),
                                cause.count > 1 ? ", ..." : "")});
  }
  screen.table({}, rows, "rl");
}

void show_result(const Result& result, Screen& screen) {
  if (!result.judgement) return;
  const Answer answer = answer_of(result);
  screen.line(result.subject.name.empty() ? answer.headline : result.subject.name + ": " + answer.headline,
              answer.tone);
  if (const OperatorError* first = result.first_divergence())
    show_first_divergence(result, *result.judgement, *first, screen);
  for (const std::string& note : answer.notes) screen.paragraph(note);
  show_suspects(result, *result.judgement, screen);
  show_overflow(result, screen);
  show_coverage(result, screen);
}

void show_batch(const compare::Run& run, Screen& screen) {
  std::vector<TableRow> rows;
  rows.reserve(run.results.size());
  for (const Result& result : run.results) {
    const OperatorError* const first = result.first_divergence();
    const char* const verdict = result.judgement ? verdict_word(result.judgement->verdict) : "";
    rows.push_back({result.subject.name,
                    fmt::format("{} of {}", result.coverage.compared, result.coverage.total),
                    answer_of(result).inconclusive ? "inconclusive" : verdict,
                    first == nullptr ? "" : result.operator_of(*first).name});
  }
  screen.gap();
  screen.line("The whole batch:", Tone::kStrong);
  screen.table({"device_model_step", "compared", "verdict", "first divergence"}, rows, "lrll");
}

/// A batch that leads with a healthy result must not hide one of which little was compared.
const Result& result_to_show(const compare::Run& run) {
  const Result& leading = run.leading_result();
  if (leading.judgement && leading.judgement->verdict != Verdict::kNone) return leading;
  const auto doubtful = std::ranges::find_if(
      run.results, [](const Result& result) { return answer_of(result).tone != Tone::kGood; });
  return doubtful == run.results.end() ? leading : *doubtful;
}

}  // namespace

void show_run(const compare::Run& run, Screen& screen) {
  show_result(result_to_show(run), screen);
  if (run.results.size() > 1) show_batch(run, screen);
}

void show_mapping(const compare::Run& run, Screen& screen) {
  std::size_t dumped = 0;
  std::size_t paired = 0;
  for (const Result& result : run.results) {
    for (const Row& row : result.rows) {
      dumped += row.port ? 1 : 0;
      paired += row.golden_path.empty() ? 0 : 1;
    }
  }
  screen.line(fmt::format("Found a golden file for {} of {}. Nothing was compared (-map).", paired,
                          count_of(dumped, "dumped tensor")),
              Tone::kStrong);
}

}  // namespace ascendtool::report
