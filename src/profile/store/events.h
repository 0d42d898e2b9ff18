#pragma once

#include <cstdint>
#include <tuple>

// The readers of traces and databases give these events to a TimelineWriter, in any order. Each type's `<` is
// the order in which the writer needs them.

namespace ascendtool::profile {

/// No profile was recorded before this time in 1973, so an earlier timestamp counts from another zero.
inline constexpr std::int64_t kEarliestDateNs = 100'000'000'000'000'000;

struct Slice {
  std::int64_t start_ns = 0;
  std::int64_t dur_ns = 0;
  std::uint32_t lane = 0;
  std::uint32_t name = 0;
  std::uint32_t category = 0;
  std::uint32_t arguments = 0;

  std::uint32_t series() const { return lane; }
  /// A slice comes before the slices that it contains.
  bool operator<(const Slice& other) const {
    if (lane != other.lane) return lane < other.lane;
    if (start_ns != other.start_ns) return start_ns < other.start_ns;
    return std::tie(other.dur_ns, arguments, name, category) <
           std::tie(dur_ns, other.arguments, other.name, other.category);
  }
};

struct Sample {
  std::int64_t ts_ns = 0;
  double value = 0;
  std::uint32_t counter = 0;
  std::uint32_t order = 0;  ///< the position in the file, which orders samples with equal timestamps

  std::uint32_t series() const { return counter; }
  bool operator<(const Sample& other) const {
    return std::tie(counter, ts_ns, order) < std::tie(other.counter, other.ts_ns, other.order);
  }
};

/// Holds the start or an end of a flow, before its slice is known.
struct FlowPoint {
  static constexpr std::int64_t kAnyDuration = -1;

  std::int64_t ts_ns = 0;
  std::uint64_t id = 0;
  std::int64_t slice_dur_ns = kAnyDuration;  ///< It selects among the slices that start at `ts_ns`.
  std::uint32_t lane = 0;
  std::uint32_t category = 0;
  bool is_end = false;

  std::uint32_t series() const { return lane; }
  bool operator<(const FlowPoint& other) const {
    return std::tie(lane, ts_ns) < std::tie(other.lane, other.ts_ns);
  }
};

}  // namespace ascendtool::profile
