#pragma once

#include <optional>
#include <string>
#include <vector>

#include "accuracy/diagnosis/comparison.h"
#include "ascendtool/compare.h"

// The locator finds the step at which the error starts. docs/metrics.md states its rule and its limits.

namespace ascendtool::diagnosis {

struct StepError {
  StepIndex step = kNoStep;
  std::size_t pair = 0;  ///< the worst of the pairs that count for the step
  double error = 0;
  double earlier = 0;  ///< the largest finite error of the steps before it
  /// The largest error of what the step was given, if any of that could be compared.
  std::optional<double> inherited;
  double introduced = 0;  ///< how far the error of its outputs exceeds the inherited one
  bool jumps = false;
};

/// A step that the verdict names. It holds its own texts, so it outlives the Comparison.
struct Finding : StepError {
  std::size_t position = 0;  ///< in `Diagnosis::errors`
  std::size_t id = 0;        ///< as in Step
  std::string name;
  StepLabel label;
};

struct FinalError {
  std::string name;
  double error = 0;
};

struct Diagnosis {
  Verdict verdict = Verdict::kNone;
  std::optional<Finding> first_divergence;
  std::vector<Finding> suspects;  ///< where the error rises most, the steepest rise first
  std::string differing_input;    ///< set for the verdict kInputsDiffer
  std::optional<FinalError> final_error;

  double floor = 0;
  double jump_factor = 0;
  std::optional<double> largest_error;  ///< empty if no values were compared
  double largest_jump = 0;              ///< a floor above this would have given no divergence

  // These are copied from the Comparison.
  Coverage coverage;
  std::vector<Gap> gaps;  ///< without those that the user has allowed
  Precision precision = Precision::kUsual;
  bool has_input_errors = false;

  std::vector<StepError> errors;    ///< in execution order, for the steps that have an error
  std::vector<double> jump_limits;  ///< for every step, the largest error that would be no jump
};

/// A `tolerance` replaces the floor that the run's precision would give.
Diagnosis locate(const Comparison& comparison, std::optional<double> tolerance);

}  // namespace ascendtool::diagnosis
