#include "accuracy/diagnosis/gate/outcome.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "base/stable_sort.h"

namespace ascendtool::diagnosis {

void FailureList::add(GateFailure failure, double excess, const Remedy& remedy) {
  if (remedy) remedies_.try_emplace(failure.condition, remedy);
  entries_.push_back({std::move(failure), excess});
}

GateOutcome FailureList::outcome(Completeness completeness) && {
  sort_stably(entries_, {}, [](const Entry& entry) {
    return std::tuple(entry.failure.result, entry.failure.row.value_or(SIZE_MAX));
  });
  GateOutcome outcome{.completeness = std::move(completeness)};
  for (Entry& entry : entries_) {
    auto known = std::ranges::find(outcome.conditions, entry.failure.condition, &FailedCondition::condition);
    if (known == outcome.conditions.end())
      known = outcome.conditions.insert(known, {entry.failure.condition});
    known->failures.push_back(outcome.failures.size());
    outcome.failures.push_back(std::move(entry.failure));
  }
  for (FailedCondition& failed : outcome.conditions) {
    sort_stably(failed.failures, std::greater(), [&](std::size_t i) { return entries_[i].excess; });
    const double worst = entries_[failed.failures.front()].excess;
    if (const auto remedy = remedies_.find(failed.condition); remedy != remedies_.end()) {
      failed.remedy = std::isfinite(worst) ? remedy->second(worst) : "no threshold would have passed";
    }
  }
  return outcome;
}

double round_above(double value) {
  constexpr double kMinStep = 1e-9;
  const double magnitude = std::fabs(value);
  const double scale = magnitude > 0.9 && magnitude <= 1 ? 100 * (1 - magnitude) : magnitude;
  const double step = scale == 0 ? kMinStep : std::pow(10, std::floor(std::log10(scale)) - 3);
  const double safe_step = magnitude > 0.9 ? std::max(step, kMinStep) : step;
  // A value may lie just below a step through rounding. The small addend moves it onto that step.
  return (std::floor(value / safe_step + 1e-6) + 1) * safe_step;
}

}  // namespace ascendtool::diagnosis
