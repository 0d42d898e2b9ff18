#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "fusion/dataflow.h"
#include "fusion/timings.h"

namespace ascendtool::fusion {

/// Only operators that take this long are judged by their pipe ratios. The threshold is from msprof-analyze.
inline constexpr double kSlowOperatorUs = 20;

enum class FindingKind : std::uint8_t {
  kAiCpu,
  kTransDataRoundTrip,
  kAippFirstLayer,
  kComputeBound,
  kMemoryBound,
  kScalarBound,
  kLowUtilization,
};

/// A finding is something that costs time but is not a missed fusion.
struct Finding {
  FindingKind kind = FindingKind::kAiCpu;
  Positions operators;
};

/// Returns the findings, sorted by the position of the operator that each starts from.
std::vector<Finding> find_findings(const Dataflow& flow, const Timings& timings);

}  // namespace ascendtool::fusion
