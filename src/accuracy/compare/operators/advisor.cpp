#include "accuracy/compare/operators/advisor.h"

#include <algorithm>

#include "base/text/text.h"

namespace ascendtool::compare::operators {
namespace {

constexpr double kLowCosine = 0.99;
constexpr const char* kConsistency = "Global Consistency";

Advice advise_on_cosines(const Result& result, const Column& cosine) {
  std::vector<const Row*> low;
  const Row* last = nullptr;
  for (const Row& row : result.rows) {
    const std::string cell = cosine.text(row);
    const std::optional<double> value = cell == "NaN" ? std::nullopt : parse_real(cell);
    if (value) last = &row;
    if (value && *value < kLowCosine) low.push_back(&row);
  }
  if (last == nullptr) return {"NA", std::nullopt, "No row has a cosine, so there is nothing to advise on."};
  if (low.empty())
    return {kConsistency, std::nullopt, "No cosine is below 0.99: the two runs are consistent."};
  const auto input = std::ranges::find(low, "Data", &Row::op_type);
  if (input != low.end()) {
    return {"Input Inconsistent", (*input)->index,
            fmt::format("The input {} differs. Feed both runs the same data, preprocessed the same way.",
                        (*input)->operator_name)};
  }
  return {
      kConsistency, low.front()->index,
      fmt::format(fmt::runtime(low.back() == last ? "The cosine falls below 0.99 at {} and is below it at "
                                                    "the model's end. Look at that operator with -op."
                                                  : "The cosine falls below 0.99 at {}, but the model's last "
                                                    "tensor is consistent, so the result may be usable."),
                  low.front()->tensor_name())};
}

Advice advise_on(const Result& result, const Columns& columns) {
  const auto overflow =
      std::ranges::find_if(result.rows, [](const Row& row) { return row.overflow.value_or(false); });
  if (overflow != result.rows.end()) {
    return {
        "FP16 Overflow", overflow->index,
        fmt::format("{} reaches the limit of float16. Keep that operator in float32, or scale its data down.",
                    overflow->tensor_name())};
  }
  const Column* const cosine = columns.find_shown("CosineSimilarity");
  if (cosine == nullptr) return {"NA", std::nullopt, "Advice needs the cosine, which -alg leaves out."};
  return advise_on_cosines(result, *cosine);
}

}  // namespace

Advice advise(const Run& run) {
  for (const Result& result : run.results) {
    Advice advice = advise_on(result, run.columns);
    if (!advice.index) continue;
    if (!result.subject.name.empty())
      advice.text = fmt::format("In {}: {}", result.subject.name, advice.text);
    return advice;
  }
  return advise_on(run.results.front(), run.columns);
}

}  // namespace ascendtool::compare::operators
