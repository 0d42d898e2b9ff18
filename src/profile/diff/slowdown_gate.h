#pragma once

#include "base/report/completeness.h"
#include "profile/diff/diff.h"

namespace ascendtool::profile {

/// Holds the result of `--fail-if-slower`.
struct SlowdownGate {
  double max_percent = 0;
  bool allows_partial = false;
  bool is_too_slow = false;
  Completeness completeness;

  bool passed() const { return !is_too_slow && completeness.is_complete(); }
};

SlowdownGate judge_slowdown(const Diff& diff, double max_percent, bool allows_partial);

}  // namespace ascendtool::profile
