#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "base/io/folder.h"
#include "base/parallel/workers.h"
#include "profile/model/capture.h"
#include "profile/read/trace_chunk.h"
#include "profile/read/trace_header.h"

namespace ascendtool::profile {

struct TraceReading {
  Workers& workers;
  /// This is called with the number of bytes that were parsed since the last call.
  std::function<void(std::size_t bytes)> advance = [](std::size_t) {};
  std::size_t chunk_bytes = 512 << 10;
  std::string folder = temporary_folder();  ///< A compressed trace is unpacked into a nameless file here.
};

struct TraceOutcome {
  TraceHeader header;
  std::vector<Warning> warnings;
};

/// Parses a plain or compressed trace of any size on all threads, and gives its chunks to `take` in order,
/// one at a time. Events that come before any damage are kept. Throws a FileError if the file cannot be
/// opened or is not a trace.
TraceOutcome read_trace(const std::string& path, const TraceReading& reading,
                        const std::function<void(const TraceChunk&)>& take);

}  // namespace ascendtool::profile
