#pragma once

#include <optional>
#include <string>
#include <vector>

#include "accuracy/diagnosis/gate/baseline.h"
#include "accuracy/diagnosis/gate/outcome.h"
#include "accuracy/diagnosis/gate/rules.h"
#include "accuracy/diagnosis/locator.h"
#include "base/parallel/job.h"

namespace ascendtool::diagnosis {

/// Judges the comparisons of one run, one after another, by --fail-on, --fail-if, --gate and --baseline.
class Gate {
 public:
  /// Reads the rules, so that a mistake in them shows before any time is spent on measuring. Throws an Error.
  Gate(const GateRequest& request, Vocabulary vocabulary);

  const Rules& rules() const { return rules_; }

  void use_baseline(BaselineGate baseline) { baseline_ = std::move(baseline); }

  /// `diagnosis` is null where no locator ran, as for a single tensor.
  void judge(const Comparison& comparison, const Diagnosis* diagnosis);

  /// Fails the gate because something that the user asked for could not be judged.
  void fail_unjudged(std::string reason) { failures_.add_unjudged(std::move(reason)); }

  GateOutcome finish(Job& job) &&;

 private:
  void judge_divergence(const Comparison& comparison, const Diagnosis& diagnosis);
  void judge_incidents(const Comparison& comparison, Event event);
  void judge_conditions(const Comparison& comparison, const Step& step);
  const std::vector<Condition>& conditions_for(const Step& step);

  Vocabulary vocabulary_;
  Rules rules_;
  std::optional<BaselineGate> baseline_;
  FailureList failures_;
  std::size_t result_ = 0;  // the position of the comparison that is being judged
  std::vector<bool> is_override_used_;
  bool has_judged_condition_ = false;
};

}  // namespace ascendtool::diagnosis
