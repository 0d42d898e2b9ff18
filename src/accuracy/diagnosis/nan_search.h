#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "accuracy/diagnosis/comparison.h"

// The NaN search finds the step that turns normal values into NaN, Inf or saturated ones. It reads
// `Pair::is_abnormal` alone, so it needs no golden.

namespace ascendtool::diagnosis {

/// What a step does with abnormal values.
enum class NanRole : std::uint8_t { kNone, kAbsorbs, kPassesOn, kCreates };

struct NanTrace {
  std::vector<NanRole> roles;  ///< by step
  std::optional<StepIndex> first_source;
};

NanTrace trace_nans(const Execution& execution);

}  // namespace ascendtool::diagnosis
