#include "profile/store/lane_writer.h"

#include <algorithm>

#include "profile/model/numbers.h"

namespace ascendtool::profile {
namespace {

/// An instant occupies one nanosecond, so that two instants cannot have the same depth and start.
std::int64_t end_of_place(const SliceItem& item) {
  return item.start_ns + std::max<std::int64_t>(item.dur_ns, 1);
}

}  // namespace

void SliceTotal::add(std::int64_t dur_ns) {
  ++count;
  total_ns = add_clamped(total_ns, dur_ns);
  min_ns = std::min(min_ns, dur_ns);
  max_ns = std::max(max_ns, dur_ns);
}

FlowEnd LaneWriter::add(const SliceItem& item) {
  // An earlier slice that ends no sooner than this one contains it.
  const std::size_t row = ends_.first_free(ends_.below_all_reaching(end_of_place(item)), item.start_ns);
  const auto depth = static_cast<std::int64_t>(row);
  if (row == rows_.size()) rows_.emplace_back(file_, RowKey{lane_, depth});
  rows_[row].add(item);
  ends_.set(row, end_of_place(item));
  forget_slices_over_by(item.start_ns);
  running_.push_back({item.start_ns, item.dur_ns, depth});
  if (facts_.all.count == 0) facts_.first_ns = facts_.last_ns = item.start_ns;
  facts_.last_ns = std::max(facts_.last_ns, item.last_ns());
  facts_.all.add(item.dur_ns);
  NamedTotal& total = facts_.by_name[static_cast<std::uint32_t>(item.name)];
  total.add(item.dur_ns);
  total.category = static_cast<std::uint32_t>(item.category);
  return {item.start_ns, lane_, depth, item.start_ns};
}

void LaneWriter::forget_slices_over_by(std::int64_t ns) {
  const auto is_over = [ns](const Placed& slice) { return slice.last_ns() < ns; };
  while (!running_.empty() && is_over(running_.back())) running_.pop_back();
  // Ended slices stay in the list only if slices overlap without nesting. At most two slices of a row touch
  // one point in time, so this bounds the list.
  if (running_.size() > 4 * rows_.size()) std::erase_if(running_, is_over);
}

std::optional<FlowEnd> LaneWriter::slice_at(const FlowPoint& point) {
  forget_slices_over_by(point.ts_ns);
  if (running_.empty()) return std::nullopt;
  const auto order = [](const Placed& slice) { return std::pair(slice.start_ns, -slice.dur_ns); };
  const std::pair wanted(point.ts_ns, -point.slice_dur_ns);
  const auto behind = std::ranges::upper_bound(running_, wanted, {}, order);
  const bool is_named = behind != running_.begin() && order(*std::prev(behind)) == wanted;
  const Placed& slice = is_named ? *std::prev(behind) : running_.back();
  return FlowEnd{point.ts_ns, lane_, slice.depth, slice.start_ns};
}

LaneStatistics LaneWriter::finish() {
  for (RowWriter<SliceItem>& row : rows_) row.finish();
  facts_.depths = std::ssize(rows_);
  return std::move(facts_);
}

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
