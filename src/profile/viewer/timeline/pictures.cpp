#include "profile/viewer/timeline/pictures.h"

#include <cmath>
#include <set>

#include "base/stable_sort.h"

namespace ascendtool::profile::viewer {
namespace {

constexpr std::int64_t kMaxBands = 6;
constexpr std::size_t kMaxSteps = 1000;

template <class Visit>
void for_each_in(const Timeline& timeline, RowKey row, const Window& window, const Visit& visit) {
  timeline.blocks().for_each<SliceItem>(row, window.time_ns, window.pixel_ns, visit);
}

/// Fills the gaps of `upper` with `lower`. Each of the two must be sorted and free of overlaps.
std::vector<SliceItem> overlay(const std::vector<SliceItem>& upper, const std::vector<SliceItem>& lower,
                               const Window& window) {
  std::vector<SliceItem> all;
  std::ranges::merge(upper, lower, std::back_inserter(all), {}, &SliceItem::start_ns, &SliceItem::start_ns);
  SliceMerger merger(window);
  std::int64_t covered_ns = Range().first;
  for (SliceItem item : all) {
    const std::int64_t last_ns = item.last_ns();
    if (last_ns <= covered_ns) continue;
    item.start_ns = std::max(item.start_ns, covered_ns);
    item.dur_ns = last_ns - item.start_ns;
    merger.add(item);
    covered_ns = last_ns;
  }
  return merger.take();
}

/// Steps are at or near the top of a lane, so this reads little of a deep lane.
void add_steps(const Timeline& timeline, const Lane& lane, std::vector<SliceItem>& steps) {
  std::set<std::int64_t> names;
  std::int64_t missing = 0;
  for (const auto& [name, total] : lane.facts.by_name) {
    const std::string_view text = timeline.blocks().text(name);
    if (!text.starts_with("ProfilerStep#") && !text.starts_with("Iteration ")) continue;
    names.insert(name);
    missing += total.count;
  }
  for (RowKey row{lane.id}; missing > 0 && row.depth < lane.facts.depths; ++row.depth) {
    timeline.blocks().for_each<SliceItem>(row, {}, 0, [&](const SliceItem& item) {
      if (!names.contains(item.name)) return;
      steps.push_back(item);
      --missing;
    });
  }
}

/// Returns the share of each part in which a lane's top row has a slice, averaged over the lanes.
std::vector<double> busy_shares(const Timeline& timeline, const std::vector<std::int64_t>& lanes,
                                Range time_ns, std::size_t parts) {
  std::vector<double> shares(parts);
  const double parts_per_ns =
      static_cast<double>(parts) / static_cast<double>(time_ns.last - time_ns.first + 1);
  const auto place_of = [&](std::int64_t ns) {
    return static_cast<double>(ns - time_ns.first) * parts_per_ns;
  };
  for (const std::int64_t lane : lanes) {
    timeline.blocks().for_each<SliceItem>({lane}, time_ns, 0, [&](const SliceItem& item) {
      const double from = std::max(place_of(item.start_ns), 0.0);
      const double to = place_of(item.last_ns());
      for (double part = std::floor(from); part < std::min(to, static_cast<double>(parts)); part += 1)
        shares[static_cast<std::size_t>(part)] += std::min(to, part + 1) - std::max(from, part);
    });
  }
  for (double& share : shares)
    share = std::min(share / static_cast<double>(std::max<std::size_t>(lanes.size(), 1)), 1.0);
  return shares;
}

std::vector<std::int64_t> overlap_lanes(const Outline& outline, std::string_view name) {
  std::vector<std::int64_t> lanes = outline.lane_ids(Role::kOverlap);
  std::erase_if(lanes, [&](std::int64_t lane) { return outline.lane(lane).name != name; });
  return lanes;
}

}  // namespace

std::vector<SliceItem> slices_in(const Timeline& timeline, RowKey row, const Window& window) {
  SliceMerger merger(window);
  for_each_in(timeline, row, window, [&](const SliceItem& item) { merger.add(item); });
  return merger.take();
}

std::vector<std::vector<SliceItem>> thumbnail_of(const Timeline& timeline, std::int64_t lane,
                                                 const Window& window) {
  const std::int64_t depths = timeline.outline().lane(lane).facts.depths;
  std::vector<std::vector<SliceItem>> bands(std::min(depths, kMaxBands));
  for (RowKey row{lane}; row.depth < depths; ++row.depth) {
    std::vector<SliceItem>& band = bands[row.depth * std::ssize(bands) / depths];
    std::vector<SliceItem> items = slices_in(timeline, row, window);
    band = band.empty() ? std::move(items) : overlay(band, items, window);
  }
  return bands;
}

std::vector<Range> preview_of(const Timeline& timeline, std::span<const std::int64_t> lanes,
                              const Window& window) {
  PixelCoverage coverage(window);
  for (const std::int64_t lane : lanes) {
    const LaneStatistics& facts = timeline.outline().lane(lane).facts;
    for (RowKey row{lane}; row.depth < facts.depths; ++row.depth) {
      for_each_in(timeline, row, window,
                  [&](const SliceItem& item) { coverage.add(item.start_ns, item.last_ns()); });
    }
  }
  return coverage.spans();
}

std::vector<PixelColumn> samples_in(const Timeline& timeline, std::int64_t series, const Window& window) {
  SampleMerger columns(window);
  const auto add = [&](const std::optional<SampleItem>& sample) {
    if (sample) columns.add(sample->ts_ns, sample->value);
  };
  const BlockReader& blocks = timeline.blocks();
  add(blocks.last_at_or_before<SampleItem>({series}, window.time_ns.first - 1));
  blocks.for_each<SampleItem>({series}, window.time_ns, window.pixel_ns, add);
  add(blocks.first_after<SampleItem>({series}, window.time_ns.last));
  return columns.take();
}

std::vector<FlowItem> flows_in(const Timeline& timeline, std::string_view type, const Window& window) {
  std::vector<FlowItem> flows;
  const std::optional<std::int64_t> id = timeline.text_id(type);
  if (!id) return flows;
  std::set<std::array<std::int64_t, 4>> drawn;
  timeline.for_each_flow(*id, window.time_ns, window.pixel_ns, [&](const FlowItem& flow) {
    const auto is_new = [&](const FlowEnd& end, std::int64_t side) {
      const std::int64_t pixel =
          window.pixel_of(std::clamp(end.ts_ns, window.time_ns.first, window.time_ns.last));
      return drawn.insert({pixel, side, flow.from.lane, flow.to.lane}).second;
    };
    const bool has_new_start = is_new(flow.from, 0);
    if (is_new(flow.to, 1) || has_new_start) flows.push_back(flow);
  });
  return flows;
}

Activity activity_of(const Timeline& timeline, Range time_ns, std::size_t parts) {
  const Outline& outline = timeline.outline();
  Activity activity;
  for (const auto& [id, lane] : outline.lanes) {
    // A GPU trace repeats each step on the streams.
    if (outline.processes[lane.process].label != kGpuLabel) add_steps(timeline, lane, activity.steps);
  }
  sort_stably(activity.steps, {}, &SliceItem::start_ns);
  activity.steps.resize(std::min(activity.steps.size(), kMaxSteps));
  std::vector<std::int64_t> computing = overlap_lanes(outline, kComputingSlice);
  if (outline.lane_ids(Role::kOverlap).empty()) computing = outline.lane_ids(Role::kStream);
  if (outline.lane_ids(Role::kOverlap).empty() && computing.empty()) computing = outline.lane_ids();
  activity.computing = busy_shares(timeline, computing, time_ns, parts);
  activity.communication = busy_shares(timeline, overlap_lanes(outline, kCommunicationSlice), time_ns, parts);
  return activity;
}

}  // namespace ascendtool::profile::viewer
