#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <unordered_map>
#include <vector>

#include "profile/store/events.h"
#include "profile/store/row_ends.h"
#include "profile/store/row_writer.h"

namespace ascendtool::profile {

struct SliceTotal {
  std::int64_t count = 0;
  std::int64_t total_ns = 0;
  std::int64_t min_ns = std::numeric_limits<std::int64_t>::max();
  std::int64_t max_ns = 0;

  void add(std::int64_t dur_ns);
};

struct LaneFacts {
  SliceTotal all;
  std::unordered_map<std::uint32_t, SliceTotal> by_name;
  std::int64_t depths = 0;
  std::int64_t first_ns = 0;
  std::int64_t last_ns = 0;
};

/// Assigns depths to the slices of one lane. A slice lies below every slice that contains it. No slice hides
/// another, although real slices can overlap without nesting.
class LaneWriter {
 public:
  LaneWriter(BlockSink& file, std::uint32_t lane) : file_(file), lane_(lane) {}

  /// Slices must come in the order of their starts, each before those that it contains. Returns the slice's
  /// place.
  FlowEnd add(const SliceItem& item);

  /// Returns the slice that starts at the point, or else the innermost slice that contains it. Exactly the
  /// slices that start at or before the point must have been added, and points must come in time order.
  std::optional<FlowEnd> slice_at(const FlowPoint& point);

  LaneFacts finish();

 private:
  struct Placed {
    std::int64_t start_ns = 0;
    std::int64_t dur_ns = 0;
    std::int64_t depth = 0;

    std::int64_t last_ns() const { return start_ns + dur_ns; }
  };

  void forget_slices_over_by(std::int64_t ns);

  BlockSink& file_;
  std::uint32_t lane_;
  std::vector<RowWriter<SliceItem>> rows_;
  RowEnds ends_;
  std::vector<Placed> running_;  // in the order of `add`; some may have ended
  LaneFacts facts_;
};

}  // namespace ascendtool::profile
