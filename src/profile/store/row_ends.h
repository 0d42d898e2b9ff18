#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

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

}  // namespace ascendtool::profile
