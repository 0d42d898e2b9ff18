#pragma once

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "profile/model/capture.h"
#include "profile/store/timeline_writer.h"

namespace ascendtool::profile {

inline constexpr std::string_view kOverlapProcess = "Overlap Analysis";

struct Interval {
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;

  auto operator<=>(const Interval&) const = default;
};
using Intervals = std::vector<Interval>;

/// Holds the times at which one device was busy, in any order.
struct BusyTimes {
  Intervals computing;
  Intervals communication;
};

/// Returns the four lanes of the Overlap Analysis with their names. Each has sorted intervals that do not
/// touch.
std::vector<std::pair<std::string_view, Intervals>> overlap_of(BusyTimes busy);

/// Returns one step for each Overlap Analysis of a finished timeline. The step spans the whole capture. This
/// serves captures that have no step table.
std::vector<Step> derive_steps(TimelineWriter& timeline);

}  // namespace ascendtool::profile
