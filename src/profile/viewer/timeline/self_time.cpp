#include "profile/viewer/timeline/self_time.h"

#include "profile/store/self_time.h"

namespace ascendtool::profile::viewer {
namespace {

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
  const auto close = [&](RowKey row, const SliceItem& item, std::int64_t self_ns) {
    if (time_ns.touches({item.start_ns, item.last_ns()})) visit({row, item}, self_ns);
  };
  SelfTimeSweep sweep(close);
  for (const PlacedSlice& slice : slices_around(timeline, lane, time_ns)) sweep.add(slice.row, slice.item);
  sweep.finish();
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
  SelfTime self(slice.item);
  for (const PlacedSlice& other : nested) self.subtract(other.item.start_ns, other.item.last_ns());
  return self.ns;
}

}  // namespace ascendtool::profile::viewer
