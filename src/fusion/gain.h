#pragma once

#include <cstdint>
#include <optional>

#include "fusion/dataflow.h"
#include "fusion/timings.h"

namespace ascendtool::fusion {

/// These estimates are optimistic: the traffic may have stayed in the L2 cache, and the fused kernel may not
/// fit.
struct Gain {
  /// Counts the memory reads and writes that would stay on the chip. It is empty if a size is unknown or
  /// dynamic.
  std::optional<std::uint64_t> saved_bytes;
  /// This is the time of all members. It is empty unless the profile has every member.
  std::optional<double> time_us;
  /// This is the time of all members except the slowest.
  std::optional<double> saved_us;

  /// Adds the figures that `other` has, and leaves the rest unchanged.
  Gain& operator+=(const Gain& other);
};

/// `members` must be sorted.
Gain gain_of(const Dataflow& flow, const Positions& members, const Timings& timings);

/// Compares the saved time, and then the saved bytes. An unknown figure is less than any known one.
bool is_greater(const Gain& a, const Gain& b);

}  // namespace ascendtool::fusion
