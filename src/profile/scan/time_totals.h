#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "profile/store/rank_reader.h"

namespace ascendtool::profile {

enum class Grouping : std::uint8_t { kShape, kOperator, kModule, kHostCall, kCollective };

struct GroupingNames {
  Grouping grouping;
  std::string_view word;
  std::string_view json_key;
  std::string_view heading;
};

inline constexpr auto kGroupings = std::to_array<GroupingNames>({
    {Grouping::kShape, "shape", "shapes", "Kernels by shape"},
    {Grouping::kOperator, "operator", "framework_operators", "Kernel time by framework operator"},
    {Grouping::kModule, "module", "modules", "Kernel time by module"},
    {Grouping::kHostCall, "host", "host_calls", "Calls on the host, without the calls inside them"},
    {Grouping::kCollective, "collective", "collectives", "Collectives, with their waiting"},
});

/// Holds ranges of step numbers. An empty list stands for all steps, and for the work outside them.
struct StepChoice {
  std::vector<Range> ranges;

  bool holds(std::int64_t step) const;
};

struct TimeTotal {
  double calls = 0;
  double ns = 0;

  TimeTotal& operator+=(TimeTotal other) { return *this = {calls + other.calls, ns + other.ns}; }
};

struct TotalKey {
  std::string name;
  std::string shapes;  ///< empty unless the totals are by shape

  auto operator<=>(const TotalKey&) const = default;
};

using TimeTotals = std::map<TotalKey, TimeTotal>;

struct CaptureTotals {
  TimeTotals by_type;
  /// Grouping indexes this array. A grouping that the profile does not show is empty.
  std::array<TimeTotals, kGroupings.size()> by_grouping;

  TimeTotals& operator[](Grouping grouping) { return by_grouping[static_cast<std::size_t>(grouping)]; }
};

/// These two throw an Error if the file is damaged.
CaptureTotals kernel_totals_of(RankReader& file, const StepChoice& steps);
TimeTotals host_totals_of(RankReader& file, const StepChoice& steps);

}  // namespace ascendtool::profile
