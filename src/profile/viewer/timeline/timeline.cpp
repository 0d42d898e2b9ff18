#include "profile/viewer/timeline/timeline.h"

#include <algorithm>

#include "profile/store/bytes.h"

namespace ascendtool::profile::viewer {
namespace {

struct BlocksInMemory final : BlockSink {
  std::vector<StoredBlock> blocks;

  void add_block(const BlockHeader& header, std::string_view data) override {
    blocks.push_back({header, 0, std::string(data)});
  }
};

}  // namespace

void sort_outermost_first(std::vector<PlacedSlice>& slices) {
  // Each row is sorted already, which makes a merge sort fast.
  std::ranges::stable_sort(slices, {}, [](const PlacedSlice& slice) {
    return std::pair(slice.item.start_ns, -slice.item.dur_ns);
  });
}

Timeline::Timeline(const std::string& rank_file)
    : blocks_(rank_file), outline_(read_outline(rank_file)), python_category_(text_id("python_function")) {}

std::optional<std::int64_t> Timeline::text_id(std::string_view text) const {
  const auto found = std::ranges::find(blocks_.texts(), text);
  return found == blocks_.texts().end() ? std::nullopt : std::optional(found - blocks_.texts().begin());
}

Timeline Timeline::without_python_stacks() const {
  Timeline other = *this;
  BlocksInMemory memory;
  std::vector<std::int64_t> changed;
  for (auto& [id, lane] : other.outline_.lanes) {
    if (lane.role >= Role::kRuntime) continue;
    std::vector<PlacedSlice> kept;
    for_each_slice(id, {}, [&](const PlacedSlice& slice) {
      if (slice.item.category != python_category_) kept.push_back(slice);
    });
    if (std::ssize(kept) == lane.facts.all.count) continue;
    other.moved_[id] = rebuild_rows(lane, std::move(kept), memory);
    changed.push_back(id);
  }
  other.blocks_ = blocks_.with_lanes(changed, std::move(memory.blocks));
  return other;
}

std::vector<Timeline::MovedSlice> Timeline::rebuild_rows(Lane& lane, std::vector<PlacedSlice> kept,
                                                         BlockSink& blocks) {
  sort_outermost_first(kept);
  LaneWriter writer(blocks, static_cast<std::uint32_t>(lane.id));
  std::vector<MovedSlice> moved;
  moved.reserve(kept.size());
  for (const auto& [row, item] : kept) {
    moved.push_back({item.start_ns, static_cast<std::int32_t>(row.depth),
                     static_cast<std::int32_t>(writer.add(item).depth)});
  }
  const LaneStatistics before = std::exchange(lane.facts, writer.finish());
  if (kept.empty()) lane.facts.first_ns = lane.facts.last_ns = before.first_ns;
  std::ranges::sort(moved, {}, &MovedSlice::key);
  return moved;
}

bool Timeline::move_into_layout(FlowEnd& end) const {
  const auto lane = moved_.find(end.lane);
  if (lane == moved_.end()) return true;
  const std::pair key(end.slice_start_ns, end.depth);
  const auto slice = std::ranges::lower_bound(lane->second, key, {}, &MovedSlice::key);
  if (slice == lane->second.end() || slice->key() != key) return false;
  end.depth = slice->depth;
  return true;
}

PlacedSlice Timeline::slice_at(const FlowEnd& end) const {
  const RowKey row{end.lane, end.depth};
  const std::optional<SliceItem> item = blocks_.last_at_or_before<SliceItem>(row, end.slice_start_ns);
  if (!item) fail_damaged_store();
  return {row, *item};
}

}  // namespace ascendtool::profile::viewer
