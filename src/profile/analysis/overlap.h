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

/// Of one device, in any order.
struct BusyTimes {
  Intervals computing;
  Intervals communication;
};

/// The four lanes of the Overlap Analysis by their names, each as maximal intervals in order.
std::vector<std::pair<std::string_view, Intervals>> overlap_of(BusyTimes busy);

/// For an entry without a step table: the whole capture as one step for each Overlap Analysis of a finished
/// timeline.
std::vector<Step> derive_steps(TimelineWriter& timeline);

}  // namespace ascendtool::profile
