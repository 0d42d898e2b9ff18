#pragma once

#include <span>
#include <vector>

#include "profile/viewer/pixels.h"
#include "profile/viewer/timeline/timeline.h"

// These functions return what the timeline's rows show in a window. Their cost depends on the number of
// pixels, and not on the length of the trace.

namespace ascendtool::profile::viewer {

std::vector<SliceItem> slices_in(const Timeline& timeline, RowKey row, const Window& window);

/// Merges all rows of a lane into a few bands, from the top down.
std::vector<std::vector<SliceItem>> thumbnail_of(const Timeline& timeline, std::int64_t lane,
                                                 const Window& window);

/// Returns the time ranges in which any of the lanes has a slice.
std::vector<Range> preview_of(const Timeline& timeline, std::span<const std::int64_t> lanes,
                              const Window& window);

/// Includes the samples just outside the window, so that the bars reach both edges.
std::vector<PixelColumn> samples_in(const Timeline& timeline, std::int64_t series, const Window& window);

/// For each pair of lanes, this keeps only the first flow that starts or ends in each pixel.
std::vector<FlowItem> flows_in(const Timeline& timeline, std::string_view type, const Window& window);

/// Holds what the overview above the timeline shows for a whole rank.
struct Activity {
  std::vector<SliceItem> steps;
  // The time is cut into equal parts, and these give the busy share of each part.
  std::vector<double> computing;
  std::vector<double> communication;
};

Activity activity_of(const Timeline& timeline, Range time_ns, std::size_t parts);

}  // namespace ascendtool::profile::viewer
