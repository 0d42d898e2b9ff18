#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <vector>

#include "profile/store/rank_reader.h"

// A slice's self time is the time in which no nested slice runs. A slice that only partly overlaps it, as an
// annotation may, is not nested in it.

namespace ascendtool::profile {

struct SelfTime {
  explicit SelfTime(const SliceItem& slice) : ns(slice.dur_ns), covered_until_ns(slice.start_ns) {}

  /// Nested slices must be subtracted in the order of their starts.
  void subtract(std::int64_t start_ns, std::int64_t end_ns) {
    if (end_ns <= covered_until_ns) return;
    ns -= end_ns - std::max(start_ns, covered_until_ns);
    covered_until_ns = end_ns;
  }

  std::int64_t ns;
  std::int64_t covered_until_ns;
};

/// Takes the slices of one lane by their starts, outer ones first, and calls `visit(row, slice, self_ns)` for
/// each when it has ended.
template <class Visit>
class SelfTimeSweep {
 public:
  explicit SelfTimeSweep(const Visit& visit) : visit_(visit) {}

  void add(RowKey row, const SliceItem& slice) {
    std::size_t kept = 0;
    for (OpenSlice& open : open_) {
      if (open.slice.last_ns() <= slice.start_ns) {
        visit_(open.row, open.slice, open.self.ns);
        continue;
      }
      if (slice.last_ns() <= open.slice.last_ns()) open.self.subtract(slice.start_ns, slice.last_ns());
      open_[kept++] = open;
    }
    open_.erase(open_.begin() + kept, open_.end());
    open_.push_back({row, slice, SelfTime(slice)});
  }

  void finish() {
    for (const OpenSlice& open : open_) visit_(open.row, open.slice, open.self.ns);
    open_.clear();
  }

 private:
  struct OpenSlice {
    RowKey row;
    SliceItem slice;
    SelfTime self;
  };

  const Visit& visit_;
  std::vector<OpenSlice> open_;  // at most one for each depth
};

/// Gives the self times of single slices of a file, in any order. Throws an Error if the file is damaged.
class SelfTimes {
 public:
  explicit SelfTimes(RankReader& file);

  std::int64_t of(RowKey row, const SliceItem& slice);

 private:
  RankReader& file_;
  std::map<std::pair<std::int64_t, std::int64_t>, std::vector<StoredBlock>> rows_;  // by lane and depth
  std::vector<std::pair<std::int64_t, std::int64_t>> nested_;
};

}  // namespace ascendtool::profile
