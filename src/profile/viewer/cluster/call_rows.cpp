#include "profile/viewer/cluster/call_rows.h"

#include <algorithm>

namespace ascendtool::profile::viewer {

CallRows::CallRows(const TrafficGroup& group, TrafficChoice choice, const GroupCall* anchor)
    : group_(group), choice_(std::move(choice)) {
  std::optional<std::int64_t> first_end_ns;
  for (const CallPart& part : anchor == nullptr ? std::span<const CallPart>() : anchor->parts) {
    if (!part.start_ns) continue;
    const std::int64_t end_ns = *part.start_ns + part.elapsed_ns;
    if (!first_end_ns) first_end_ns = end_ns;
    leads_ns_[part.rank] = end_ns - *first_end_ns;
  }
  first_ns_ = extent().value_or(Range{0, 0}).first;
}

std::int64_t CallRows::origin_ns(Rank rank) const {
  const auto lead = leads_ns_.find(rank);
  return first_ns_ + (lead == leads_ns_.end() ? 0 : lead->second);
}

std::optional<Range> CallRows::extent(const GroupCall* only) const {
  std::optional<Range> all;
  for (const GroupCall& call : group_.calls) {
    if (only == nullptr ? !choice_.has(call) : &call != only) continue;
    for (const CallPart& part : call.parts) {
      if (!part.start_ns) continue;
      const std::int64_t start_ns = *part.start_ns - origin_ns(part.rank);
      const Range own{start_ns, start_ns + part.elapsed_ns};
      all = own.joined(all.value_or(own));
    }
  }
  return all;
}

std::vector<SliceItem> CallRows::calls_of(Rank rank, const Window& window) const {
  std::vector<SliceItem> items;
  const std::int64_t own_origin_ns = origin_ns(rank);
  for (std::int64_t i = 0; i < std::ssize(group_.calls); ++i) {
    const CallPart* const part = choice_.has(group_.calls[i]) ? group_.calls[i].part_of(rank) : nullptr;
    if (part == nullptr || !part->start_ns) continue;
    const SliceItem item{*part->start_ns - own_origin_ns, part->elapsed_ns, i};
    if (window.time_ns.touches({item.start_ns, item.last_ns()})) items.push_back(item);
  }
  std::ranges::stable_sort(items, {}, &SliceItem::start_ns);
  SliceMerger merger(window);
  for (const SliceItem& item : items) merger.add(item);
  return merger.take();
}

const GroupCall* find_call(const TrafficGroup& group, std::string_view step, std::string_view name) {
  const auto found = std::ranges::find_if(
      group.calls, [&](const GroupCall& call) { return call.name == name && call.step == step; });
  return found == group.calls.end() ? nullptr : &*found;
}

std::optional<FoundCall> call_near(const Traffic& traffic, Rank rank, std::string_view name,
                                   std::int64_t start_ns) {
  std::optional<FoundCall> best;
  std::int64_t best_distance_ns = 0;
  for (const TrafficGroup& group : traffic.groups()) {
    if (!std::ranges::binary_search(group.ranks, rank)) continue;
    for (const GroupCall& call : group.calls) {
      const CallPart* const part = call.name == name ? call.part_of(rank) : nullptr;
      if (part == nullptr) continue;
      const std::int64_t distance_ns = std::abs(part->start_ns.value_or(0) - start_ns);
      if (best && distance_ns >= best_distance_ns) continue;
      best = {&group, &call};
      best_distance_ns = distance_ns;
    }
  }
  return best;
}

}  // namespace ascendtool::profile::viewer
