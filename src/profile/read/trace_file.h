#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "base/parallel/workers.h"
#include "profile/model/capture.h"
#include "profile/read/trace_chunk.h"

namespace ascendtool::profile {

struct TraceReading {
  Workers& workers;
  /// This is called with the number of bytes that were parsed since the last call.
  std::function<void(std::size_t bytes)> advance = [](std::size_t) {};
  std::size_t chunk_bytes = 512 << 10;
};

/// Parses a trace of any size on all threads, and gives its chunks to `take` in order, one at a time. Events
/// that come before any damage are kept. Returns the warnings. Throws a FileError if the file cannot be
/// opened or is not a trace.
std::vector<Warning> read_trace(const std::string& path, const TraceReading& reading,
                                const std::function<void(const TraceChunk&)>& take);

}  // namespace ascendtool::profile
