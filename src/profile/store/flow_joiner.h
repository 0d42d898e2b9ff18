#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "profile/store/events.h"
#include "profile/store/rank_writer.h"
#include "profile/store/sorter.h"

namespace ascendtool::profile {

/// Joins starts and ends into flows. Each end takes the latest start with its category and id that is not
/// after it, or else the earliest such start. A flow exists only if both points lie on slices.
class FlowJoiner {
 public:
  explicit FlowJoiner(const SortOptions& sorting) : points_(sorting), flows_(sorting) {}

  /// `place` is std::nullopt for a point that lies on no slice.
  void add(const FlowPoint& point, const std::optional<FlowEnd>& place);

  /// Returns the number of flows in each category.
  std::map<std::uint32_t, std::int64_t> write(RankWriter& file);

  /// Returns how many ends did not become part of a flow.
  std::int64_t loose_ends() const { return loose_ends_; }

 private:
  struct Point {
    std::uint32_t category = 0;
    bool is_end = false;
    bool is_on_slice = false;
    std::uint64_t id = 0;
    FlowEnd place;

    bool has_key_of(const Point& other) const { return category == other.category && id == other.id; }
    bool operator<(const Point& other) const {
      return std::tie(category, id, place.ts_ns, is_end, is_on_slice, place) <
             std::tie(other.category, other.id, other.place.ts_ns, other.is_end, other.is_on_slice,
                      other.place);
    }
  };

  struct Flow {
    std::uint32_t category = 0;
    FlowItem item;

    bool operator<(const Flow& other) const {
      return std::tuple(category, item.first_ns(), item.from, item.to) <
             std::tuple(other.category, other.item.first_ns(), other.item.from, other.item.to);
    }
  };

  void join_next_key();

  Sorter<Point> points_;
  Sorter<Flow> flows_;
  std::int64_t loose_ends_ = 0;
};

}  // namespace ascendtool::profile
