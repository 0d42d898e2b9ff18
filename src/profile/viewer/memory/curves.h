#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "profile/viewer/pixels.h"
#include "profile/viewer/store_access/listing.h"

namespace ascendtool::profile::viewer {

enum class MemoryGrouping : std::uint8_t {
  kStatic,  ///< MindSpore's static graph, where node indices replace timestamps
  kOverall,
  kStream,
  kComponent,
};
inline constexpr auto kMemoryGroupings =
    std::to_array<std::string_view>({"static", "overall", "stream", "component"});
inline std::string_view word_for(MemoryGrouping by) {
  return kMemoryGroupings.at(static_cast<std::size_t>(by));
}

inline constexpr auto kMemoryMeasures = std::to_array<std::string_view>({"allocated", "reserved", "active"});

struct MemoryRecord {
  static constexpr std::int64_t kNone = std::numeric_limits<std::int64_t>::min();

  std::int64_t ts_ns = 0;
  std::array<std::int64_t, kMemoryMeasures.size()> bytes{kNone, kNone, kNone};

  bool has(std::size_t measure) const { return bytes[measure] != kNone; }
};

/// Holds the records of one memory pool, or of one stream of a pool.
struct MemorySeries {
  std::string component;
  std::optional<std::int64_t> stream;
  std::optional<std::int64_t> device;  ///< set only if the rank has several devices
  std::vector<MemoryRecord> records;   ///< in time order
  /// For each measure, this is the first record at its peak, or none if no record has that measure.
  std::array<std::optional<MemoryRecord>, kMemoryMeasures.size()> peaks;
  /// For each measure, this summarises every chunk of records. A chunk without that measure has no summary.
  std::array<std::vector<std::optional<PixelColumn>>, kMemoryMeasures.size()> chunks;
};

struct MemoryRecords {
  MemoryGrouping by = MemoryGrouping::kOverall;
  std::vector<MemoryGrouping> groupings;  ///< the groupings that the rank has data for
  std::vector<MemorySeries> series;

  std::optional<Range> extent() const;
};

MemoryRecords read_memory(const ListedRank& rank, MemoryGrouping by);

/// The curve includes the records just outside the window, so that it reaches both edges.
std::vector<PixelColumn> curve_of(const MemorySeries& series, std::size_t measure, const Window& window);

}  // namespace ascendtool::profile::viewer
