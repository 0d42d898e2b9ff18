#pragma once

#include <span>
#include <vector>

#include "profile/viewer/pixels.h"
#include "profile/viewer/timeline/timeline.h"

// What the rows of the timeline show of a window. The cost of each depends on its pixels, and not on the
// length of the trace.

namespace ascendtool::profile::view {

std::vector<SliceItem> slices_in(const Timeline& timeline, RowKey row, const Window& window);

/// All rows of a lane as a few bands, from the top down.
std::vector<std::vector<SliceItem>> thumbnail_of(const Timeline& timeline, std::int64_t lane,
                                                 const Window& window);

/// Where any of the lanes has a slice.
std::vector<Range> preview_of(const Timeline& timeline, std::span<const std::int64_t> lanes,
                              const Window& window);

/// With the samples just outside the window, so that the bars reach its edges.
std::vector<Column> samples_in(const Timeline& timeline, std::int64_t series, const Window& window);

/// For each pair of lanes, those that are the first to start or to end in a pixel.
std::vector<FlowItem> flows_in(const Timeline& timeline, std::string_view type, const Window& window);

/// What the strip above the timeline shows of a whole card.
struct Activity {
  std::vector<SliceItem> steps;
  // Shares of equal parts of its time:
  std::vector<double> computing;
  std::vector<double> communication;
};

Activity activity_of(const Timeline& timeline, Range time_ns, std::size_t parts);

}  // namespace ascendtool::profile::view
