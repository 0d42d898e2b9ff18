#pragma once

#include "accuracy/compare/gate/condition_judge.h"
#include "accuracy/compare/modules/result.h"

namespace ascendtool::compare::modules {

/// Judges one result after another. A failure's row counts the target's nodes, or in the table its rows.
class GateJudge {
 public:
  /// `mode` tells which metrics there are. Throws an Error.
  GateJudge(const GateRequest& request, dump::DumpMode mode);
  GateJudge(const GateJudge&) = delete;
  GateJudge& operator=(const GateJudge&) = delete;

  void judge(const Result& result, std::size_t position, Job& job);
  GateOutcome finish(Job& job) &&;

 private:
  struct Place;

  void judge_status(const Place& place);
  void judge_divergence(const Place& place);
  void judge_conditions(const Place& place);

  Rules rules_;
  Findings findings_;
  ConditionJudge conditions_{rules_, findings_};
};

}  // namespace ascendtool::compare::modules
