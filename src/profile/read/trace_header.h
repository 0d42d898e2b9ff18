#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profile/model/capture.h"

namespace ascendtool::profile {

/// Holds what PyTorch's profiler writes before and behind the list of events.
struct TraceHeader {
  std::int64_t base_ns = 0;  ///< The events' times count from here.
  std::optional<Rank> rank;
  std::string host;
  std::string device_name;
  std::vector<ProcessGroup> groups;
};

/// Reads what comes before the events, and the base time wherever it is. Returns the offset just after the
/// `[` that opens their list, or nothing if the text is no trace.
std::optional<std::size_t> read_trace_head(std::string_view text, TraceHeader& header);
/// `text` starts just after the `]` that closes the list. Damage there is ignored.
void read_trace_tail(std::string_view text, TraceHeader& header);

enum class TraceStart : std::uint8_t {
  kKineto,      ///< a trace of PyTorch's profiler for GPUs
  kUnreadable,  ///< a file that cannot be read, or that ends before it shows what it is
  kOther,
};

TraceStart start_of_json_file(const std::string& path);

}  // namespace ascendtool::profile
