#include "accuracy/compare/gate/findings.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "base/stable_sort.h"

namespace ascendtool::compare {

void Findings::add(GateFailure failure, double excess, const Remedy& remedy) {
  if (remedy) remedies_.try_emplace(failure.condition, remedy);
  findings_.push_back({std::move(failure), excess});
}

GateOutcome Findings::outcome() && {
  sort_stably(findings_, {}, [](const Finding& finding) {
    return std::tuple(finding.failure.result, finding.failure.row.value_or(SIZE_MAX));
  });
  GateOutcome outcome{.idle = std::move(idle_)};
  for (Finding& finding : findings_) {
    auto known =
        std::ranges::find(outcome.conditions, finding.failure.condition, &FailedCondition::condition);
    if (known == outcome.conditions.end())
      known = outcome.conditions.insert(known, {finding.failure.condition});
    known->failures.push_back(outcome.failures.size());
    outcome.failures.push_back(std::move(finding.failure));
  }
  for (FailedCondition& failed : outcome.conditions) {
    sort_stably(failed.failures, std::greater(), [&](std::size_t i) { return findings_[i].excess; });
    const double worst = findings_[failed.failures.front()].excess;
    if (const auto remedy = remedies_.find(failed.condition); remedy != remedies_.end()) {
      failed.remedy = std::isfinite(worst) ? remedy->second(worst) : "no threshold would have passed";
    }
  }
  return outcome;
}

std::string tolerance_remedy(double error) {
  return fmt::format("--tolerance {:.10g} would have passed", round_above(error));
}

double round_above(double value) {
  constexpr double kLeastStep = 1e-9;
  const double magnitude = std::fabs(value);
  const double scale = magnitude > 0.9 && magnitude <= 1 ? 100 * (1 - magnitude) : magnitude;
  const double step = scale == 0 ? kLeastStep : std::pow(10, std::floor(std::log10(scale)) - 3);
  const double safe_step = magnitude > 0.9 ? std::max(step, kLeastStep) : step;
  // The nudge keeps a value that lies on a step, give or take rounding, from being taken for above itself.
  return (std::floor(value / safe_step + 1e-6) + 1) * safe_step;
}

}  // namespace ascendtool::compare
