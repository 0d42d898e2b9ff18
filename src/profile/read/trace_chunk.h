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

/// The events of one stretch of a trace. Chunks are parsed side by side, so each has its own numbers for
/// texts, lanes, counters and arguments.
struct TraceChunk {
  enum class End : std::uint8_t {
    kAtLimit,       ///< more events follow
    kClosed,        ///< at the `]`
    kUnterminated,  ///< the text ends between events
    kBroken,        ///< inside an event
    kOversized,     ///< at an event above kLargestEventMib
  };

  /// A `B` or an `E`. Its duration is not known yet.
  struct Bracket {
    Slice slice;
    bool opens = false;
  };

  /// An `M`.
  struct Label {
    std::uint32_t lane = 0;
    std::string kind;
    std::string value;
  };

  /// Between the parts of a key.
  static constexpr char kSeparator = '\0';
  /// The longest call stacks have some kilobytes.
  static constexpr std::size_t kLargestEventMib = 16;

  std::size_t start = 0;
  std::size_t stop = 0;  ///< where the next event starts, or the broken one
  End end = End::kAtLimit;
  std::size_t events = 0;
  std::size_t bad_events = 0;

  // These keep the escapes of JSON, so no separator is among them.
  StringPool texts;
  StringPool lanes;     ///< pid, tid
  StringPool counters;  ///< pid, name, id, acc_id, member

  std::vector<Slice> slices;
  std::vector<Bracket> brackets;
  std::vector<FlowPoint> flow_points;
  std::vector<Sample> samples;
  std::vector<Label> labels;
  std::string arguments;  ///< for RankWriter::add_argument_block; numbered from 1
  std::uint32_t argument_count = 0;
};

/// The events that start from `start` on and before `limit`. `start` must be between events.
TraceChunk parse_trace_chunk(std::string_view text, std::size_t start, std::size_t limit);

/// The first place from `from` on and before `limit` that looks like the start of an event. It may lie inside
/// one.
std::optional<std::size_t> guess_event_start(std::string_view text, std::size_t from, std::size_t limit);

}  // namespace ascendtool::profile
