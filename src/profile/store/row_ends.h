#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

namespace ascendtool::profile {

/// When the last slice of each row of a lane ends. Every call takes logarithmic time, since slices that all
/// overlap each other need a row each.
class RowEnds {
 public:
  /// `row` is at most one beyond those that were set.
  void set(std::size_t row, std::int64_t end_ns);

  /// The row below the deepest that lasts until that moment; 0 if none does.
  std::size_t below_all_reaching(std::int64_t ns) const;
  /// The first from `row` on that has ended by that moment, or was never set.
  std::size_t first_free(std::size_t row, std::int64_t ns) const;

 private:
  struct Node {
    std::int64_t earliest_ns = std::numeric_limits<std::int64_t>::min();
    std::int64_t latest_ns = std::numeric_limits<std::int64_t>::min();
  };

  std::size_t leaves() const { return nodes_.size() / 2; }
  void sum_up(std::size_t node);
  void grow();

  // Node N has the children 2N and 2N + 1. The second half are the rows, of which the last is never set.
  std::vector<Node> nodes_ = std::vector<Node>(2);
};

}  // namespace ascendtool::profile
