#include "accuracy/diagnosis/nan_search.h"

#include <algorithm>
#include <span>

namespace ascendtool::diagnosis {
namespace {

bool has_abnormal(std::span<const Pair> pairs, Role role) {
  return std::ranges::any_of(pairs, [&](const Pair& pair) { return pair.role == role && pair.is_abnormal; });
}

bool is_abnormal(const Execution& execution, const StepOutput& output) {
  return std::ranges::any_of(execution.pairs_of(execution.steps[output.step]), [&](const Pair& pair) {
    return pair.role == Role::kOutput && pair.index == output.index && pair.is_abnormal;
  });
}

/// If a step's inputs were not dumped, the outputs of its producers stand in for them.
bool is_fed_abnormal(const Execution& execution, const Step& step) {
  const std::span<const Pair> pairs = execution.pairs_of(step);
  if (std::ranges::count(pairs, Role::kInput, &Pair::role) > 0) return has_abnormal(pairs, Role::kInput);
  return std::ranges::any_of(step.producers,
                             [&](const StepOutput& output) { return is_abnormal(execution, output); });
}

NanRole role_of(const Execution& execution, const Step& step) {
  const bool is_fed = is_fed_abnormal(execution, step);
  if (has_abnormal(execution.pairs_of(step), Role::kOutput))
    return is_fed ? NanRole::kPassesOn : NanRole::kCreates;
  return is_fed ? NanRole::kAbsorbs : NanRole::kNone;
}

}  // namespace

NanTrace trace_nans(const Execution& execution) {
  NanTrace trace;
  trace.roles.reserve(execution.steps.size());
  for (StepIndex step = 0; step < execution.steps.size(); ++step) {
    const NanRole role = trace.roles.emplace_back(role_of(execution, execution.steps[step]));
    if (role == NanRole::kCreates && !trace.first_source) trace.first_source = step;
  }
  return trace;
}

}  // namespace ascendtool::diagnosis
