#pragma once

#include <optional>
#include <vector>

#include "accuracy/diagnosis/diagnosis.h"
#include "accuracy/diagnosis/jumps.h"
#include "accuracy/diagnosis/ties.h"

namespace ascendtool::diagnosis {

/// A place at which the error starts anew.
struct Fault {
  Cause cause = Cause::kUnknown;
  StepIndex step = kNoStep;  ///< the one to blame
  std::size_t pair = 0;      ///< the tensor that shows it
  double earlier = 0;
  std::string detail;  ///< set if the step is to blame for a tensor of a later one
};

/// What one walk through a run finds.
struct Findings {
  std::optional<Fault> first;
  std::optional<Fault> first_trace;  ///< where statistics first show a fault that they cannot locate
  double largest_fault = 0;
  std::vector<Fault> failed_replays;  ///< with the mere suspects, in execution order
  std::optional<Tie> tie;
  StepIndex comparable_end = kNoStep;  ///< from this step on, the two sides work on different tokens
  bool is_result_hidden =
      false;  ///< even the last forward step worked on tokens that were routed differently
  NoiseFloor floor;
  std::vector<StepError> errors;
  std::vector<double> earlier_errors;
  std::vector<StepIndex> parted_steps;
};

/// Judges each step by its weights, its inputs, its replay and the jump of its error, in that order.
Findings search_faults(const Comparison& comparison, std::optional<double> tolerance, Workers& workers);

}  // namespace ascendtool::diagnosis
