#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/non_finite.h"
#include "base/report/completeness.h"

namespace ascendtool::diagnosis {

struct GateFailure {
  std::size_t result = 0;
  std::optional<std::size_t> row;  ///< empty for a tensor that only the baseline has
  std::string tensor;
  std::string condition;
  double value = kNaN;
  std::string detail;  ///< for people: the value and what it is judged against, or the cause
};

struct FailedCondition {
  std::string condition;
  std::vector<std::size_t> failures;  ///< positions in the outcome's failures, the worst first
  std::string remedy;                 ///< the threshold that would have passed, if there is one
};

struct GateOutcome {
  std::vector<GateFailure> failures;  ///< in row order
  std::vector<FailedCondition> conditions;
  Completeness completeness;

  bool passed() const { return failures.empty() && completeness.is_complete(); }
};

/// Gathers failures in any order, and sorts them into one outcome.
class FailureList {
 public:
  /// Names the threshold that would have passed, given the greatest `excess` of a condition's failures.
  using Remedy = std::function<std::string(double excess)>;

  /// `excess` is larger for a worse failure, and infinite where no threshold would let it pass.
  void add(GateFailure failure, double excess, const Remedy& remedy = {});

  GateOutcome outcome(Completeness completeness) &&;

 private:
  struct Entry {
    GateFailure failure;
    double excess;
  };

  std::vector<Entry> entries_;
  std::map<std::string, Remedy> remedies_;  // by condition
};

/// Returns the least number of about four significant digits that is above `value`. It has more digits near
/// 1 and -1, because cosines lie close together there.
double round_above(double value);

}  // namespace ascendtool::diagnosis
