#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "profile/store/block_reader.h"
#include "profile/viewer/timeline/outline.h"

namespace ascendtool::profile::viewer {

struct PlacedSlice {
  RowKey row;
  SliceItem item;

  bool is_at(const FlowEnd& end) const {
    return end.lane == row.series && end.depth == row.depth && end.slice_start_ns == item.start_ns;
  }
};

/// Holds the slices, counters and flows of one rank. It is immutable, and so thread-safe.
class Timeline {
 public:
  explicit Timeline(const std::string& rank_file);

  bool has_python_stacks() const { return python_category_.has_value(); }
  /// Returns a copy whose lanes are laid out as if no Python call had been recorded.
  Timeline without_python_stacks() const;

  const Outline& outline() const { return outline_; }
  const BlockReader& blocks() const { return blocks_; }
  std::string_view name_of(const SliceItem& item) const { return blocks_.text(item.name); }
  std::optional<std::int64_t> text_id(std::string_view text) const;

  /// Calls `visit(PlacedSlice)` for the slices of a lane that touch `time_ns`, row by row.
  template <class Visit>
  void for_each_slice(std::int64_t lane, Range time_ns, const Visit& visit) const {
    for (RowKey row{lane}; row.depth < outline_.lane(lane).facts.depths; ++row.depth)
      blocks_.for_each<SliceItem>(row, time_ns, 0,
                                  [&](const SliceItem& item) { visit(PlacedSlice{row, item}); });
  }

  /// Calls `visit(FlowItem)` for the flows of a type that touch `time_ns`. With a `resolution_ns` above 0, it
  /// may skip flows that are too close to tell apart.
  template <class Visit>
  void for_each_flow(std::int64_t type, Range time_ns, std::int64_t resolution_ns, const Visit& visit) const {
    blocks_.for_each<FlowItem>({type}, time_ns, resolution_ns, [&](FlowItem flow) {
      if (move_into_layout(flow.from) && move_into_layout(flow.to)) visit(flow);
    });
  }

  /// Returns the slice that a flow's end lies on.
  PlacedSlice slice_at(const FlowEnd& end) const;

 private:
  struct MovedSlice {
    std::int64_t start_ns = 0;
    std::int32_t stored_depth = 0;
    std::int32_t depth = 0;

    std::pair<std::int64_t, std::int64_t> key() const { return {start_ns, stored_depth}; }
  };

  /// Returns false if the end's slice is hidden.
  bool move_into_layout(FlowEnd& end) const;
  static std::vector<MovedSlice> rebuild_rows(Lane& lane, std::vector<PlacedSlice> kept, BlockSink& blocks);

  BlockReader blocks_;
  Outline outline_;
  std::optional<std::int64_t> python_category_;
  std::map<std::int64_t, std::vector<MovedSlice>> moved_;  // by lane, each sorted by key
};

/// Sorts the slices of one lane so that each comes before those nested in it.
void sort_outermost_first(std::vector<PlacedSlice>& slices);

}  // namespace ascendtool::profile::viewer
