#pragma once

#include <vector>

#include "accuracy/diagnosis/comparison.h"
#include "accuracy/diagnosis/gate/baseline.h"
#include "accuracy/diagnosis/gate/outcome.h"

namespace ascendtool::diagnosis {

/// The part of a gate that judges each comparison against the earlier result of the same name.
class BaselineGate {
 public:
  /// `is_partial_batch` says that the user chose a part of a batch, so a result may be missing on purpose.
  BaselineGate(std::vector<Baseline> baselines, double factor, bool is_partial_batch)
      : waiting_(std::move(baselines)), factor_(factor), is_partial_batch_(is_partial_batch) {}

  void judge(const Comparison& comparison, std::size_t result, FailureList& failures);

  /// Adds a failure to the last result for each baseline that no comparison came for.
  void finish(std::size_t last_result, FailureList& failures) const;

 private:
  std::vector<Baseline> waiting_;
  double factor_;
  bool is_partial_batch_;
  bool has_judged_ = false;
};

}  // namespace ascendtool::diagnosis
