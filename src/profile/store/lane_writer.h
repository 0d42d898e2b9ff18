#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <unordered_map>
#include <vector>

#include "profile/store/events.h"
#include "profile/store/row_writer.h"

namespace ascendtool::profile {

/// Tracks when the last slice in each row of a lane ends. Every call takes logarithmic time, because there
/// can be many rows: slices that all overlap each other need one row each.
class RowEnds {
 public:
  /// `row` must be a row that was set before, or the first row after those.
  void set(std::size_t row, std::int64_t end_ns);

  /// Returns the row below the deepest row that lasts until `ns`, or 0 if no row does.
  std::size_t below_all_reaching(std::int64_t ns) const;
  /// Returns the first row, from `row` on, that has ended by `ns` or was never set.
  std::size_t first_free(std::size_t row, std::int64_t ns) const;

 private:
  struct Node {
    std::int64_t earliest_ns = std::numeric_limits<std::int64_t>::min();
    std::int64_t latest_ns = std::numeric_limits<std::int64_t>::min();
  };

  std::size_t leaves() const { return nodes_.size() / 2; }
  void update_from_children(std::size_t node);
  void grow();

  // Node N has the children 2N and 2N + 1. The second half of the nodes are the rows, and the last is never
  // set.
  std::vector<Node> nodes_ = std::vector<Node>(2);
};

struct SliceTotal {
  std::int64_t count = 0;
  std::int64_t total_ns = 0;
  std::int64_t min_ns = std::numeric_limits<std::int64_t>::max();
  std::int64_t max_ns = 0;

  void add(std::int64_t dur_ns);
};

/// Sums the slices of one name.
struct NamedTotal : SliceTotal {
  std::uint32_t category = 0;  ///< that of the last such slice
};

struct LaneStatistics {
  SliceTotal all;
  std::unordered_map<std::uint32_t, NamedTotal> by_name;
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

  LaneStatistics finish();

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
  LaneStatistics facts_;
};

}  // namespace ascendtool::profile
