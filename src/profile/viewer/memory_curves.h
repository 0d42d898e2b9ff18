#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "profile/viewer/listing.h"
#include "profile/viewer/pixels.h"

namespace ascendtool::profile::view {

enum class MemoryGrouping : std::uint8_t {
  kStatic,  ///< MindSpore's static graph, where the index of a node stands for each moment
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

/// The records of one pool, or of one stream of it.
struct MemorySeries {
  std::string component;
  std::optional<std::int64_t> stream;
  std::optional<std::int64_t> device;  ///< only if the card has several
  std::vector<MemoryRecord> records;   ///< in time order
  /// By measure: the first record at its peak. None if no record has that measure.
  std::array<std::optional<MemoryRecord>, kMemoryMeasures.size()> peaks;
  /// By measure: what each few hundred records come to within one pixel. None if they all lack that measure.
  std::array<std::vector<std::optional<Column>>, kMemoryMeasures.size()> stretches;
};

struct MemoryRecords {
  MemoryGrouping by = MemoryGrouping::kOverall;
  std::vector<MemoryGrouping> groupings;  ///< those that the card has data for
  std::vector<MemorySeries> series;

  std::optional<Range> extent() const;
};

MemoryRecords read_memory(const Card& card, MemoryGrouping by);

/// With the records just outside the window, so that the curve reaches its edges.
std::vector<Column> curve_of(const MemorySeries& series, std::size_t measure, const Window& window);

}  // namespace ascendtool::profile::view
