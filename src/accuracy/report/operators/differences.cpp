#include "accuracy/report/operators/differences.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "accuracy/report/explanation.h"
#include "base/text/number_text.h"
#include "base/text/text.h"

namespace ascendtool::report::operators {
namespace {

using compare::operators::Difference;
using compare::operators::Rearrangement;
using compare::operators::Result;

constexpr std::size_t kDifferencesShown = 30;

std::string describe_values(const Difference& difference) {
  if (!std::isfinite(difference.error))
    return "one side is empty, or has NaN, Inf or only zeros where the other has not";
  if (difference.pattern.kind == metrics::PatternKind::kNone && difference.stray_element) {
    return fmt::format("some elements are off by more than rounding, first {}",
                       shape_text(*difference.stray_element));
  }
  return describe_error(difference.pattern, difference.error, "values");
}

std::string describe_rearrangement(const Rearrangement& rearrangement) {
  switch (rearrangement.kind) {
    case Rearrangement::Kind::kTransposed:
      return rearrangement.axes.size() == 2
                 ? "the matrix is transposed"
                 : fmt::format("the axes are permuted, as by permute({}) of the golden",
                               fmt::join(rearrangement.axes, ", "));
    case Rearrangement::Kind::kReshaped: return "the values are reshaped, and keep their order";
    case Rearrangement::Kind::kColumnsPermuted: return "the values are in another order along the last axis";
    case Rearrangement::Kind::kPadded: return "the larger one starts with the smaller one, as if padded";
    case Rearrangement::Kind::kNone: break;
  }
  return "";
}

Json pattern_of_difference(const Difference& difference) {
  switch (difference.rearrangement.kind) {
    case Rearrangement::Kind::kTransposed:
      return {{"kind", "transposed"}, {"axes", difference.rearrangement.axes}};
    case Rearrangement::Kind::kReshaped: return {{"kind", "reshaped"}};
    case Rearrangement::Kind::kColumnsPermuted: return {{"kind", "permuted_columns"}};
    case Rearrangement::Kind::kPadded: return {{"kind", "padded"}};
    case Rearrangement::Kind::kNone: break;
  }
  return pattern_json(difference.pattern);
}

const std::string& name_of(const Difference& difference, const Result& result) {
  return result.rows[difference.row].operator_name;
}

/// Returns a clause about the tensors that were compared and do not differ.
std::string describe_agreement(const Result& result) {
  std::vector<bool> is_different(result.rows.size());
  for (const Difference& difference : result.differences) is_different[difference.row] = true;
  std::size_t equal = 0;
  std::size_t close = 0;
  double largest = 0;
  for (std::size_t i = 0; i < result.rows.size(); ++i) {
    const std::optional<metrics::Measurement>& measured = result.rows[i].measurement;
    if (!measured || is_different[i]) continue;
    ++(measured->finite_values.value_or(measured->values).max_absolute_error == 0 ? equal : close);
    largest = std::max(largest, measured->error);
  }
  std::vector<std::string> parts;
  if (equal > 0)
    parts.push_back(fmt::format("{} {} equal", count_of(equal, "tensor"), equal == 1 ? "is" : "are"));
  if (close > 0) {
    parts.push_back(fmt::format("{} {} within {}, with an error of at most {}", count_of(close, "tensor"),
                                close == 1 ? "is" : "are",
                                result.has_tolerance ? "the tolerance" : "rounding", brief(largest)));
  }
  return join(parts, ", and ");
}

}  // namespace

std::string describe_difference(const Difference& difference) {
  std::string rearranged = describe_rearrangement(difference.rearrangement);
  if (!difference.target_shape) return rearranged.empty() ? describe_values(difference) : rearranged;
  return fmt::format("{} ({} against {})", rearranged.empty() ? "the shapes differ" : rearranged,
                     shape_text(*difference.target_shape), shape_text(difference.golden_shape));
}

Answer checkpoint_answer(const Result& result) {
  const std::string agreement = describe_agreement(result);
  if (const std::size_t count = result.differences.size(); count > 0) {
    const Difference& worst = result.differences.front();
    Answer answer{fmt::format("{} of {} {} from the golden.", count, count_of(result.rows.size(), "tensor"),
                              count == 1 ? "differs" : "differ"),
                  Tone::kBad};
    answer.explanation = fmt::format("In {}, {}.", name_of(worst, result), describe_difference(worst));
    if (!agreement.empty()) answer.notes = {fmt::format("Of the rest, {}.", agreement)};
    return answer;
  }
  const bool is_inconclusive =
      result.diagnosis && (!result.diagnosis->gaps.empty() || result.diagnosis->coverage.is_thin());
  if (!is_inconclusive) return {fmt::format("The checkpoints agree: {}.", agreement), Tone::kGood};
  const std::vector<Gap>& gaps = result.diagnosis->gaps;
  return {fmt::format("Inconclusive: {}.",
                      gaps.empty() ? result.diagnosis->coverage.shortfall() : gaps.front().cause),
          Tone::kCaution,
          true,
          {fmt::format("What was compared agrees: {}.", agreement)}};
}

void show_differences(const Result& result, Screen& screen) {
  const std::vector<Difference>& differences = result.differences;
  if (differences.empty()) return;
  std::vector<TableRow> rows;
  for (const Difference& difference :
       std::span(differences).first(std::min(differences.size(), kDifferencesShown))) {
    rows.push_back({result.rows[difference.row].measurement ? fmt::format("{:.6g}", difference.error) : "-",
                    name_of(difference, result), describe_difference(difference)});
  }
  screen.gap();
  screen.line("Tensors that differ by more than rounding, the worst first:", Tone::kStrong);
  screen.table({"error", "tensor", "how"}, rows, "rll");
  if (differences.size() > rows.size())
    screen.line(fmt::format("  and {} more, which --json and the result file list",
                            differences.size() - rows.size()));
  if (!result.subject.is_kind_guessed) return;
  screen.paragraph(
      result.subject.is_checkpoint
          ? "They were taken for weights. If they are the outputs of layers, add --tensors outputs."
          : "They were taken for outputs, whose noise is normal. If they are weights, add --tensors "
            "weights.");
}

Json differences_json(const Result& result) {
  Json json{{"tensors", result.subject.is_checkpoint ? "weights" : "outputs"}};
  json["differing"] = list_of(result.differences, [&](const Difference& difference) {
    return Json{{"name", name_of(difference, result)},
                {"error", result.rows[difference.row].measurement ? json_real(difference.error) : Json()},
                {"pattern", pattern_of_difference(difference)},
                {"explanation", describe_difference(difference)}};
  });
  if (result.subject.is_checkpoint && !result.differences.empty()) {
    json["pattern"] = pattern_of_difference(result.differences.front());
    json["explanation"] = checkpoint_answer(result).explanation;
  }
  return json;
}

}  // namespace ascendtool::report::operators
