#pragma once

#include <vector>

#include "accuracy/diagnosis/comparison.h"
#include "accuracy/diagnosis/gate/baseline_files.h"
#include "accuracy/diagnosis/gate/outcome.h"

namespace ascendtool::diagnosis {

/// The part of a gate that judges each comparison against the earlier result of the same name.
class BaselineGate {
 public:
  BaselineGate(std::vector<Baseline> baselines, double factor)
      : waiting_(std::move(baselines)), factor_(factor) {}

  /// `floor` is the locator's. Returns what the baseline gave no means to judge.
  std::vector<Omission> judge(const Comparison& comparison, std::size_t result, double floor,
                              FailureList& failures);

  /// Adds a failure to the last result for each baseline that no comparison came for.
  void finish(std::size_t last_result, FailureList& failures) const;

  bool has_judged() const { return has_judged_; }

 private:
  std::vector<Baseline> waiting_;
  double factor_;

  bool has_judged_ = false;
};

}  // namespace ascendtool::diagnosis
