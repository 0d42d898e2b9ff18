#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "profile/model/tables.h"

namespace ascendtool::profile {

enum class PipeWork : std::uint8_t { kCompute, kScalar, kMemory };

/// A pipe is a unit of the AI Core that works at the same time as the others.
struct Pipe {
  std::string_view word;  ///< The columns are named after it, as in `aic_mac_ratio`.
  std::string_view name;
  std::string_view job;
  PipeWork work;
};

inline constexpr auto kPipes = std::to_array<Pipe>({
    {"mac", "Cube", "multiplying matrices", PipeWork::kCompute},
    {"vec", "Vector", "vector arithmetic", PipeWork::kCompute},
    {"scalar", "Scalar", "loops and addresses", PipeWork::kScalar},
    {"mte1", "MTE1", "moving data inside the core", PipeWork::kMemory},
    {"mte2", "MTE2", "loading from memory", PipeWork::kMemory},
    {"mte3", "MTE3", "storing to memory", PipeWork::kMemory},
    {"fixpipe", "FixPipe", "storing the Cube's results", PipeWork::kMemory},
});

/// Chips with separate Cube and Vector cores have a column for each.
inline constexpr auto kCorePrefixes = std::to_array<std::string_view>({"", "aic_", "aiv_"});

/// Holds the AI Core's metrics for some calls of a kernel.
class PipeUse {
 public:
  /// A call whose counters claim more time than it took is left out, because they are nonsense.
  void add(std::span<const ExtraCell> cells, std::int64_t dur_ns, std::int64_t blocks);

  /// Returns null without metrics.
  const Pipe* busiest() const;
  /// Returns the mean share of the time for which the pipe was busy.
  double ratio_of(const Pipe& pipe) const;
  /// Returns whether the busiest pipe is busy for long enough to be what limits the kernel.
  bool has_limit() const;
  /// Returns the clock that the profiler assumed, or 0 if the metrics do not show it.
  double mhz() const { return mhz_; }

 private:
  std::array<double, kPipes.size()> sums_{};
  int calls_ = 0;
  double mhz_ = 0;
};

}  // namespace ascendtool::profile
