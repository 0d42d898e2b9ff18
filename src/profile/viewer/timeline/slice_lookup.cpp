#include "profile/viewer/timeline/slice_lookup.h"

#include <algorithm>

namespace ascendtool::profile::viewer {
namespace {

template <class Distance>
std::optional<PlacedSlice> nearest(const Timeline& timeline, RowKey row, std::int64_t ns,
                                   std::int64_t reach_ns, const Distance& distance) {
  std::optional<PlacedSlice> best;
  for (const auto& item : {timeline.blocks().last_at_or_before<SliceItem>(row, ns),
                           timeline.blocks().first_after<SliceItem>(row, ns)}) {
    if (item && distance(*item) <= reach_ns && (!best || distance(*item) < distance(best->item)))
      best = {row, *item};
  }
  return best;
}

/// A lower value is a better match. A kernel and its launch may have the same name, so the start counts most.
/// A collective is on its `Group` lane, although its tasks may have the same name.
auto mismatch(const PlacedSlice& slice, const Place& place, const Outline& outline) {
  const std::int64_t error_ns = std::abs(slice.item.start_ns - place.ns);
  const bool holds = Range{slice.item.start_ns, slice.item.last_ns()}.holds(place.ns);
  const std::int64_t dur_error_ns = place.dur_ns ? std::abs(slice.item.dur_ns - *place.dur_ns) : 0;
  return std::tuple(!holds && !place.dur_ns, !outline.lane(slice.row.series).group, error_ns > kTableErrorNs,
                    dur_error_ns > kTableErrorNs, error_ns, dur_error_ns, slice.row.depth != place.depth,
                    -slice.row.depth);
}

}  // namespace

std::optional<PlacedSlice> pick(const Timeline& timeline, RowKey row, std::int64_t ts_ns,
                                std::int64_t reach_ns) {
  return nearest(timeline, row, ts_ns, reach_ns, [&](const SliceItem& item) {
    return std::max({item.start_ns - ts_ns, ts_ns - item.last_ns(), std::int64_t{0}});
  });
}

std::optional<PlacedSlice> starting_near(const Timeline& timeline, RowKey row, std::int64_t start_ns,
                                         std::int64_t reach_ns) {
  return nearest(timeline, row, start_ns, reach_ns,
                 [&](const SliceItem& item) { return std::abs(item.start_ns - start_ns); });
}

std::optional<PlacedSlice> neighbour_of(const Timeline& timeline, const PlacedSlice& slice, bool is_next) {
  const auto item = is_next
                        ? timeline.blocks().first_after<SliceItem>(slice.row, slice.item.start_ns)
                        : timeline.blocks().last_at_or_before<SliceItem>(slice.row, slice.item.start_ns - 1);
  return item ? std::optional(PlacedSlice{slice.row, *item}) : std::nullopt;
}

std::optional<PlacedSlice> locate(const Timeline& timeline, const Place& place) {
  const Outline& outline = timeline.outline();
  const std::optional<std::int64_t> name = place.name ? timeline.text_id(*place.name) : std::nullopt;
  std::optional<PlacedSlice> best;
  for (const auto& [id, lane] : outline.lanes) {
    if (place.lane ? id != place.lane : !lane.has_name(name)) continue;
    // In the communication files a call starts with its first task, some microseconds before its slice.
    const std::int64_t reach_ns = std::max(kTableErrorNs, lane.group ? place.dur_ns.value_or(0) : 0);
    timeline.for_each_slice(id, {place.ns - kTableErrorNs, place.ns + reach_ns},
                            [&](const PlacedSlice& slice) {
                              if (place.name && slice.item.name != name) return;
                              if (!best || mismatch(slice, place, outline) < mismatch(*best, place, outline))
                                best = slice;
                            });
  }
  return best;
}

Counterpart::Counterpart(const Timeline& timeline, const PlacedSlice& slice)
    : name_(timeline.name_of(slice.item)),
      process_(timeline.outline().process_of(slice.row.series).name),
      role_(timeline.outline().process_of(slice.row.series).role) {
  for (const PlacedSlice& other : occurrences_in(timeline)) {
    if (other.is_at({0, slice.row.series, slice.row.depth, slice.item.start_ns})) break;
    ++occurrence_;
  }
}

std::optional<PlacedSlice> Counterpart::on(const Timeline& other) const {
  const std::vector<PlacedSlice> all = occurrences_in(other);
  return occurrence_ < all.size() ? std::optional(all[occurrence_]) : std::nullopt;
}

std::vector<PlacedSlice> Counterpart::occurrences_in(const Timeline& timeline) const {
  const std::optional<std::int64_t> name = timeline.text_id(name_);
  std::vector<PlacedSlice> slices;
  for (const auto& [id, lane] : timeline.outline().lanes) {
    const Process& process = timeline.outline().process_of(id);
    if (!lane.has_name(name) || process.role != role_ || (role_ == Role::kOther && process.name != process_))
      continue;
    timeline.for_each_slice(id, {}, [&](const PlacedSlice& slice) {
      if (slice.item.name == name) slices.push_back(slice);
    });
  }
  sort_outermost_first(slices);
  return slices;
}

}  // namespace ascendtool::profile::viewer
