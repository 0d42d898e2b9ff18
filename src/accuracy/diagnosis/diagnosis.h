#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "accuracy/diagnosis/comparison.h"
#include "ascendtool/compare.h"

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
  bool is_cleared = false;  ///< it passes its replay
  bool pairs_up = true;     ///< false if its partner is another call, or worked on other tokens after a tie
};

/// A step that the verdict names. It holds its own texts, so it outlives the Comparison.
struct Finding : StepError {
  std::size_t position = 0;  ///< in `Diagnosis::errors`, if the step has an error
  std::size_t id = 0;        ///< as in Step
  std::string name;
  StepLabel label;
  bool has_error = true;                    ///< false if its tensor has no golden
  std::optional<replay::Judgement> replay;  ///< set if its replay fails
};

enum class Cause : std::uint8_t { kUnknown, kKernel, kWeights, kArguments, kBetween, kInputs };

/// Says why the error starts at the first divergence.
struct Explanation {
  Cause cause = Cause::kUnknown;
  metrics::ErrorPattern pattern;
  std::string tensor;  ///< the one that shows the fault: an output, a weight, or the input of a call inside
  /// For kArguments and kInputs, it says what differs, and for kWeights how the parts of a fused weight lie.
  /// For kBetween, it names the call that first gets the wrong values, and is empty if the step returns them.
  std::string detail;
  std::optional<TrainingStep> trained_in;  ///< for kWeights, if they were right before that step
  std::string source;                      ///< the line of the model's code, if the dump has stacks
  bool is_before_call =
      false;  ///< for kBetween: no module is around the step, which is given the wrong values
};

struct Parting {
  Choice kind = Choice::kNone;
  std::string name;
  StepLabel label;
  std::string tokens;  ///< "97 in the target and 105 in the golden", if the dump tells it
};

struct FinalError {
  std::string name;
  double error = 0;
  bool is_estimate = false;
  bool is_last = true;  ///< false if the model's own result could not be compared, and this came before it
};

struct Diagnosis {
  Verdict verdict = Verdict::kNone;
  std::optional<Finding> first_divergence;
  Explanation explanation;  ///< of the first divergence
  /// Without a first divergence, this is where statistics show a fault that may have started earlier.
  std::optional<Finding> first_trace;
  /// The steps that fail their replay, and then those where the error rises most.
  std::vector<Finding> suspects;
  std::optional<Parting> parted;
  std::string differing_input;  ///< set for the verdict kInputsDiffer
  std::optional<FinalError> final_error;
  std::string other_cause;  ///< a sentence on a cause that the dump can neither show nor rule out
  bool have_tokens_parted = false;

  double floor = 0;
  bool is_quantised = false;
  std::optional<double> largest_error;  ///< empty if no values were compared
  double largest_fault = 0;             ///< a tolerance above this would have given no divergence

  // These are copied from the Comparison.
  Coverage coverage;
  std::optional<ReplayCoverage> replays;
  std::vector<Gap> gaps;  ///< without those that the user has allowed
  std::string dropout;
  bool has_golden = true;
  bool has_input_errors = false;
  bool from_statistics = false;

  std::vector<StepError> errors;        ///< in execution order, for the steps that have an error
  std::vector<double> earlier_errors;   ///< for every step, the largest finite error before it
  std::vector<StepIndex> parted_steps;  ///< those that worked on other tokens after a tie, in order

  bool is_result_hidden = false;  ///< the last forward step is one of those

  /// Returns the omissions of the comparison, but for those that only follow from a tie.
  std::vector<Omission> omissions_of(const Comparison& comparison) const {
    std::vector<Omission> omissions = comparison.omissions;
    std::erase_if(omissions, [&](const Omission& omission) {
      return omission.cause.kind != GapKind::kUnreadable &&
             std::ranges::binary_search(parted_steps, omission.step);
    });
    constexpr OmissionCause kAfterTie{
        GapKind::kUncompared,
        "nothing after the near tie at {} can be compared without the levels L0 or mix"};
    if (is_result_hidden && parted) omissions.push_back({kAfterTie, parted->name});
    return omissions;
  }
};

}  // namespace ascendtool::diagnosis
