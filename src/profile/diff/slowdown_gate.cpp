#include "profile/diff/slowdown_gate.h"

#include <optional>

namespace ascendtool::profile {

SlowdownGate judge_slowdown(const Diff& diff, double max_percent, bool allows_partial) {
  // This margin lets exactly 10% pass a limit of 10, however the division rounds.
  constexpr double kRounding = 1e-9;
  const Change& time = diff.compared_time();
  const std::optional<double> percent = time.percent();
  SlowdownGate gate{.max_percent = max_percent,
                    .allows_partial = allows_partial,
                    .is_too_slow = percent > max_percent + kRounding,
                    .completeness = Completeness(allows_partial)};
  for (const Gap& gap : diff.gaps) gate.completeness.add(gap.kind, gap.cause);
  if (diff.measure != Measure::kKernels && !gate.is_too_slow &&
      diff.step_at_most_ns.percent() > max_percent + kRounding) {
    gate.completeness.add(
        GapKind::kMissing,
        "AFTER is too slow if its unknown preparing time and the time behind its last step count");
  }
  if (!percent || time.after <= 0)
    gate.completeness.add(GapKind::kUnjudged, "no rank has the time of steps, or of kernels, on both sides");
  return gate;
}

}  // namespace ascendtool::profile
