#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "accuracy/compare/gate/findings.h"
#include "accuracy/compare/gate/rules.h"
#include "base/parallel/job.h"

namespace ascendtool::compare {

/// Applies `fail_if` and its overrides to one row after another.
class ConditionJudge {
 public:
  /// Nothing if the row has no such value.
  using ValueOf = std::function<std::optional<double>(const std::string& metric)>;

  ConditionJudge(const Rules& rules, Findings& findings)
      : rules_(rules), findings_(findings), used_(rules.overrides.size()) {}

  /// Those for the rows of an operator. To be asked for every operator, so that an unused override is known.
  const std::vector<Condition>& conditions_for(const std::string& name, const std::string& type);
  void judge(const std::vector<Condition>& conditions, const GateFailure& row, const ValueOf& value_of);

  void finish(Job& job);

 private:
  const Rules& rules_;
  Findings& findings_;
  std::vector<bool> used_;  // by override
  bool judged_any_ = false;
};

}  // namespace ascendtool::compare
