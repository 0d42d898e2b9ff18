#pragma once

#include <vector>

#include "accuracy/compare/modules/result.h"
#include "accuracy/diagnosis/nan_search.h"

// The statuses and overflow levels are msprobe's, and docs/graph-rules.md lists their rules. The graph page
// judges hand-made pairs with the constants of this file.

namespace ascendtool::compare::modules {

/// These limits apply to the relative errors of a node's norms.
struct NormLimits {
  // An output above `bad_output` is an error if the inputs are below `good_input`.
  double good_input = 0.1;
  double bad_output = 0.5;
  // An output that is `growth` times worse than the inputs is a warning, unless it is below `noise`.
  double growth = 10;
  double noise = 0.001;
  double after_exact = 0.1;  ///< After exact inputs, an output above this is a warning.
};
inline constexpr NormLimits kNormLimits;

/// Gives each item and node its status, and the summary its counts. The nodes must have their errors.
void judge_statuses(Result& result);

/// In another precision, the rules for outputs apply only above this error, or where the locator sees a jump.
double status_jump_limit(const diagnosis::Diagnosis& diagnosis, double earlier_error);

/// Marks each result that fails its replay, and its node, so that neither is shown as a pass.
void note_failed_replays(Result& result, std::optional<double> tolerance);

/// Without a golden, a replayed tensor gets its status from its replay, and only those are counted.
void judge_replay_statuses(Result& result, std::optional<double> tolerance);

/// Marks the abnormal pairs of `execution`, which must be that of `tree`.
void mark_abnormal(const ModuleTree& tree, diagnosis::Execution& execution);

/// Returns the positions of the node's items that hold NaN or Inf, or are saturated, and are no mask.
std::vector<std::size_t> overflowing_items(const Result& result, NodeId id);

NodeValues<OverflowLevel> overflow_levels(const ModuleTree& tree, const diagnosis::Execution& execution,
                                          const diagnosis::NanTrace& trace);

}  // namespace ascendtool::compare::modules
