#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/string_pool.h"
#include "profile/store/events.h"

namespace ascendtool::profile {

/// Holds the events of one part of a trace. Chunks are parsed in parallel, so each has its own ids for texts,
/// lanes, counters and arguments.
struct TraceChunk {
  enum class End : std::uint8_t {
    kAtLimit,       ///< More events follow.
    kClosed,        ///< The closing `]` was reached.
    kUnterminated,  ///< The text ends between two events.
    kBroken,        ///< The text ends inside an event, or no event follows a damaged one.
    kOversized,     ///< An event is larger than kLargestEventMib.
  };

  /// Holds a `B` or an `E` event. Its duration is not known yet.
  struct BeginOrEnd {
    Slice slice;
    bool opens = false;
  };

  /// Holds an `M` event.
  struct Label {
    std::uint32_t lane = 0;
    std::string kind;
    std::string value;
  };

  /// This character separates the parts of a key.
  static constexpr char kSeparator = '\0';
  /// The limit is far above real use: the longest call stacks have a few kilobytes.
  static constexpr std::size_t kLargestEventMib = 16;

  std::size_t start = 0;
  std::size_t stop = 0;  ///< the start of the next event, or of the broken one
  End end = End::kAtLimit;
  std::size_t events = 0;
  std::size_t bad_events = 0;

  // These strings keep their JSON escapes, so they cannot contain the separator.
  StringPool texts;
  StringPool lanes;     ///< keys of pid and tid
  StringPool counters;  ///< keys of pid, name, id, acc_id and member

  std::vector<Slice> slices;
  std::vector<BeginOrEnd> brackets;
  std::vector<FlowPoint> flow_points;
  std::vector<Sample> samples;
  std::vector<Label> labels;
  std::string arguments;  ///< a block for RankWriter::add_argument_block, numbered from 1
  std::uint32_t argument_count = 0;
};

/// Parses the events that start at or after `start` and before `limit`. `start` must lie between two events.
/// `base_ns` is added to the times that do not count from 1970.
TraceChunk parse_trace_chunk(std::string_view text, std::size_t start, std::size_t limit,
                             std::int64_t base_ns = 0);

/// Returns the first offset at or after `from` and before `limit` that looks like the start of an event. The
/// guess may be wrong and lie inside an event.
std::optional<std::size_t> guess_event_start(std::string_view text, std::size_t from, std::size_t limit);

}  // namespace ascendtool::profile
