#pragma once

#include <optional>
#include <string>
#include <vector>

#include "accuracy/diagnosis/diagnosis.h"
#include "accuracy/diagnosis/gate/baseline.h"
#include "accuracy/diagnosis/gate/outcome.h"
#include "accuracy/diagnosis/gate/rules.h"
#include "base/parallel/job.h"

namespace ascendtool::diagnosis {

/// Judges the comparisons of one run, one after another, by --fail-on, --fail-if, --gate and --baseline.
/// Whatever those ask, it also fails on what the comparisons left out.
class Gate {
 public:
  /// Reads the rules, so that a mistake in them shows before any time is spent on measuring. Throws an Error.
  Gate(const GateRequest& request, Vocabulary vocabulary);

  const Rules& rules() const { return rules_; }

  /// Every one of the baselines must get a comparison, so those that the user left out must not be among
  /// them.
  void use_baselines(std::vector<Baseline> baselines, Job& job);

  /// `diagnosis` is null where no locator ran, as for a single tensor.
  void judge(const Comparison& comparison, const Diagnosis* diagnosis);

  /// Reports a gap that lies in no single comparison, such as a rank that one side lacks.
  void add_gap(const Gap& gap) { completeness_.add(gap.kind, gap.cause); }

  GateOutcome finish(Job& job) &&;

 private:
  void judge_divergence(const Comparison& comparison, const Diagnosis& diagnosis);
  void judge_incidents(const Comparison& comparison, Event event);
  void judge_conditions(const Comparison& comparison, StepIndex step, std::vector<Omission>& omissions);
  void judge_completeness(const Comparison& comparison, const Diagnosis* diagnosis,
                          std::vector<Omission> omissions);
  std::optional<Gap> coverage_gap(const Comparison& comparison, const Diagnosis& diagnosis) const;
  const Override* override_for(const Step& step);
  void check_rules_were_used(Job& job);

  Vocabulary vocabulary_;
  Rules rules_;
  double baseline_factor_;
  std::optional<BaselineGate> baseline_;
  Completeness completeness_;
  FailureList failures_;
  std::size_t result_ = 0;  // the position of the comparison that is being judged
  std::vector<bool> is_override_used_;
  bool has_judged_condition_ = false;
};

}  // namespace ascendtool::diagnosis
