#include "accuracy/report/operators/answer.h"

#include <algorithm>

#include "base/text/number_text.h"
#include "base/text/text.h"

namespace ascendtool::report {
namespace {

using compare::Judgement;
using compare::OperatorError;
using compare::Result;

Answer healthy_answer(const Result& result, const Judgement& judgement) {
  const auto worst = std::ranges::max_element(judgement.errors, {}, &OperatorError::error);
  const double largest = worst == judgement.errors.end() ? 0 : worst->error;
  const std::string figures =
      largest > judgement.floor
          ? fmt::format("the error grows to {} without ever doubling above the floor of {}", brief(largest),
                        brief(judgement.floor))
          : fmt::format("the largest error is {}, and the floor {}", brief(largest), brief(judgement.floor));
  const compare::Coverage& coverage = result.coverage;
  const bool has_unreadable =
      std::ranges::count(result.rows, compare::Cause::kUnreadable, &compare::Row::cause) > 0;
  if (coverage.is_thin()) {
    return {fmt::format("Inconclusive: only {} of {} could be checked.", coverage.operators_checked,
                        count_of(coverage.operators, "operator")),
            Tone::kCaution,
            true,
            {fmt::format("What was compared shows no divergence: {}.", figures)}};
  }
  if (has_unreadable)
    return {fmt::format("No divergence in what could be read: {}.", figures), Tone::kCaution};
  return {fmt::format("No divergence{}: {}.",
                      result.subject.is_selection ? " among the selected operators" : "", figures),
          Tone::kGood};
}

Answer verdict_answer(const Result& result, const Judgement& judgement) {
  const OperatorError* const first = result.first_divergence();
  if (first != nullptr && judgement.verdict == Verdict::kInputsDiffer) {
    const bool has_network = result.subject.paired_by == compare::PairedBy::kNetwork;
    return {fmt::format("The inputs differ: {}.", has_network ? name_and_type(result.operator_of(*first))
                                                              : result.rows.front().tensor_name()),
            Tone::kBad,
            false,
            {"Feed both runs the same data; until then no other error means anything."}};
  }
  if (first != nullptr)
    return {fmt::format("The error starts at {}.", name_and_type(result.operator_of(*first))), Tone::kBad};
  if (judgement.verdict == Verdict::kNone || !judgement.last_output_row)
    return healthy_answer(result, judgement);
  const compare::Row& last = result.rows[*judgement.last_output_row];
  return {fmt::format("The error accumulates, and no single operator causes it: it reaches {} at {}.",
                      brief(last.measurement ? last.measurement->error : 0), last.tensor_name()),
          Tone::kCaution};
}

void add_limits(const Result& result, const Judgement& judgement, Answer& answer) {
  const bool accuses = judgement.verdict == Verdict::kDivergence;
  if (accuses && (result.subject.is_selection || result.coverage.is_thin())) {
    answer.notes.push_back(
        fmt::format("Only {} checked, so the error may have started earlier, in one that was not.",
                    result.coverage.operators_checked == 1
                        ? "one operator was"
                        : fmt::format("{} operators were", result.coverage.operators_checked)));
  }
  if (judgement.quantised) {
    answer.notes.push_back(
        fmt::format("The run is quantised, so only gross faults pass the floor of {}; the suspects are the "
                    "place to look.",
                    brief(judgement.floor)));
  }
  if (result.subject.ordered_by_name) {
    answer.notes.emplace_back(
        "The files have no timestamps, so their names gave the order, and the first divergence and the "
        "suspects may be mere victims. List the files in execution order with --pairs.");
  }
}

}  // namespace

std::string name_and_type(const compare::OperatorInfo& op) {
  return op.type.empty() ? op.name : fmt::format("{} ({})", op.name, op.type);
}

Answer answer_of(const Result& result) {
  if (!result.judgement) {
    const compare::Row& row = result.rows.front();
    const bool is_files = result.subject.paired_by == compare::PairedBy::kTwoFiles;
    return {fmt::format("{} against {}: the error is {}.", is_files ? row.target_label : row.tensor_name(),
                        is_files ? row.golden_label : "its golden",
                        brief(row.measurement ? row.measurement->error : 0)),
            Tone::kStrong};
  }
  Answer answer = verdict_answer(result, *result.judgement);
  add_limits(result, *result.judgement, answer);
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

}  // namespace ascendtool::report
