#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "fusion/dataflow.h"
#include "fusion/timings.h"

namespace ascendtool::fusion {

/// Only such operators are judged by their pipelines. The threshold is msprof-analyze's.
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

/// Something other than a missed fusion that costs time.
struct Finding {
  FindingKind kind = FindingKind::kAiCpu;
  Positions operators;
};

/// By the positions of the operators that they start from.
std::vector<Finding> find_findings(const Dataflow& flow, const Timings& timings);

}  // namespace ascendtool::fusion
