#include "profile/store/row_ends.h"

#include <algorithm>

namespace ascendtool::profile {

void RowEnds::set(std::size_t row, std::int64_t end_ns) {
  if (row + 1 == leaves()) grow();
  nodes_[leaves() + row] = {end_ns, end_ns};
  for (std::size_t node = (leaves() + row) / 2; node > 0; node /= 2) update_from_children(node);
}

std::size_t RowEnds::below_all_reaching(std::int64_t ns) const {
  if (nodes_[1].latest_ns < ns) return 0;
  std::size_t node = 1;
  while (node < leaves()) node = 2 * node + (nodes_[2 * node + 1].latest_ns >= ns ? 1 : 0);
  return node - leaves() + 1;
}

std::size_t RowEnds::first_free(std::size_t row, std::int64_t ns) const {
  std::size_t node = leaves() + row;
  while (nodes_[node].earliest_ns > ns) node = node % 2 == 0 ? node + 1 : node / 2 + 1;
  while (node < leaves()) node = 2 * node + (nodes_[2 * node].earliest_ns > ns ? 1 : 0);
  return node - leaves();
}

void RowEnds::update_from_children(std::size_t node) {
  const Node& left = nodes_[2 * node];
  const Node& right = nodes_[2 * node + 1];
  nodes_[node] = {std::min(left.earliest_ns, right.earliest_ns), std::max(left.latest_ns, right.latest_ns)};
}

void RowEnds::grow() {
  const std::size_t rows = leaves();
  nodes_.resize(4 * rows);
  std::copy_n(&nodes_[rows], rows, &nodes_[2 * rows]);
  for (std::size_t node = leaves() - 1; node > 0; --node) update_from_children(node);
}

}  // namespace ascendtool::profile
