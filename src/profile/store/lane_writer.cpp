#include "profile/store/lane_writer.h"

#include "profile/model/numbers.h"

namespace ascendtool::profile {
namespace {

/// An instant takes up a nanosecond, so that two cannot share a place.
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

std::size_t LaneWriter::depth_for(const SliceItem& item) {
  const auto is_free = [&](std::size_t depth) { return end_of_place(rows_[depth].last) <= item.start_ns; };
  while (busy_rows_ > 0 && is_free(busy_rows_ - 1)) --busy_rows_;
  std::size_t chosen = busy_rows_;
  for (std::size_t depth = busy_rows_; depth-- > 0;) {
    if (end_of_place(rows_[depth].last) >= end_of_place(item)) break;  // that slice holds this one
    if (is_free(depth)) chosen = depth;
  }
  busy_rows_ = std::max(busy_rows_, chosen + 1);
  return chosen;
}

FlowEnd LaneWriter::add(const SliceItem& item) {
  const auto depth = static_cast<std::int64_t>(depth_for(item));
  if (depth == std::ssize(rows_)) rows_.push_back({{file_, {lane_, depth}}});
  rows_[depth].writer.add(item);
  rows_[depth].last = item;
  if (facts_.all.count == 0) facts_.first_ns = facts_.last_ns = item.start_ns;
  facts_.last_ns = std::max(facts_.last_ns, item.last_ns());
  facts_.all.add(item.dur_ns);
  facts_.by_name[static_cast<std::uint32_t>(item.name)].add(item.dur_ns);
  return {item.start_ns, lane_, depth, item.start_ns};
}

std::optional<FlowEnd> LaneWriter::slice_at(const FlowPoint& point) const {
  std::optional<FlowEnd> best;
  std::tuple<bool, std::int64_t> best_fit;
  for (std::size_t depth = 0; depth < busy_rows_; ++depth) {
    const SliceItem& item = rows_[depth].last;
    const std::tuple fit(item.start_ns == point.ts_ns && item.dur_ns == point.slice_dur_ns, item.start_ns);
    if (item.last_ns() < point.ts_ns || (best && fit < best_fit)) continue;
    best = {point.ts_ns, lane_, static_cast<std::int64_t>(depth), item.start_ns};
    best_fit = fit;
  }
  return best;
}

LaneFacts LaneWriter::finish() {
  for (Row& row : rows_) row.writer.finish();
  facts_.depths = std::ssize(rows_);
  return std::move(facts_);
}

}  // namespace ascendtool::profile
