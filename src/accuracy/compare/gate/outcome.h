#pragma once

#include <limits>
#include <optional>
#include <string>
#include <vector>

namespace ascendtool::compare {

struct GateFailure {
  std::size_t result = 0;
  std::optional<std::size_t> row;  ///< none for a tensor of the baseline of which no trace is left
  std::string tensor;
  std::string condition;
  double value = std::numeric_limits<double>::quiet_NaN();
  std::string detail;  ///< for people: the value and what it is judged against, or the cause
};

struct FailedCondition {
  std::string condition;
  std::vector<std::size_t> failures;  ///< worst first
  std::string remedy;                 ///< the threshold that would have passed, if there is one
};

struct GateOutcome {
  std::vector<GateFailure> failures;  ///< in row order
  std::vector<FailedCondition> conditions;
  /// The gates that were left nothing to judge, each with the reason. They fail too.
  std::vector<std::string> idle;

  bool passed() const { return failures.empty() && idle.empty(); }
};

}  // namespace ascendtool::compare
