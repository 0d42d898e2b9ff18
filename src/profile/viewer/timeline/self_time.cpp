#include "profile/viewer/timeline/self_time.h"

namespace ascendtool::profile::viewer {
namespace {

struct OpenSlice {
  const PlacedSlice* slice = nullptr;
  std::int64_t self_ns = 0;
  std::int64_t covered_until_ns = 0;

  /// Nested slices must be subtracted in the order of their starts.
  void subtract(const SliceItem& nested) {
    if (nested.last_ns() <= covered_until_ns) return;
    self_ns -= nested.last_ns() - std::max(nested.start_ns, covered_until_ns);
    covered_until_ns = nested.last_ns();
  }
};

/// The result also includes everything nested in the slices at the two ends of the range.
std::vector<PlacedSlice> slices_around(const Timeline& timeline, std::int64_t lane, Range time_ns) {
  Range reach = time_ns;
  for (const std::int64_t edge_ns : {time_ns.first, time_ns.last}) {
    timeline.for_each_slice(lane, {edge_ns, edge_ns}, [&](const PlacedSlice& slice) {
      reach = reach.joined({slice.item.start_ns, slice.item.last_ns()});
    });
  }
  std::vector<PlacedSlice> slices;
  timeline.for_each_slice(lane, reach, [&](const PlacedSlice& slice) { slices.push_back(slice); });
  sort_outermost_first(slices);
  return slices;
}

}  // namespace

void for_each_self_time(const Timeline& timeline, std::int64_t lane, Range time_ns,
                        const std::function<void(const PlacedSlice&, std::int64_t)>& visit) {
  const auto close = [&](const OpenSlice& open) {
    if (time_ns.touches({open.slice->item.start_ns, open.slice->item.last_ns()}))
      visit(*open.slice, open.self_ns);
  };
  std::vector<OpenSlice> running;  // at most one for each depth
  const std::vector<PlacedSlice> slices = slices_around(timeline, lane, time_ns);
  for (const PlacedSlice& slice : slices) {
    const SliceItem& item = slice.item;
    std::size_t kept = 0;
    for (OpenSlice& open : running) {
      const std::int64_t end_ns = open.slice->item.last_ns();
      if (end_ns <= item.start_ns) {
        close(open);
        continue;
      }
      if (item.last_ns() <= end_ns) open.subtract(item);
      running[kept++] = open;
    }
    running.resize(kept);
    running.push_back({&slice, item.dur_ns, item.start_ns});
  }
  for (const OpenSlice& open : running) close(open);
}

std::int64_t self_time_of(const Timeline& timeline, const PlacedSlice& slice) {
  const Range time_ns{slice.item.start_ns, slice.item.last_ns()};
  std::vector<PlacedSlice> nested;
  timeline.for_each_slice(slice.row.series, time_ns, [&](const PlacedSlice& other) {
    if (other.row.depth > slice.row.depth && other.item.start_ns >= time_ns.first &&
        other.item.last_ns() <= time_ns.last)
      nested.push_back(other);
  });
  sort_outermost_first(nested);
  OpenSlice open{&slice, slice.item.dur_ns, slice.item.start_ns};
  for (const PlacedSlice& other : nested) open.subtract(other.item);
  return open.self_ns;
}

}  // namespace ascendtool::profile::viewer
