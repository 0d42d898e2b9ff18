#pragma once

#include <vector>

#include "profile/read/capture_files.h"
#include "profile/read/trace_file.h"
#include "profile/store/table_writer.h"
#include "profile/store/timeline_writer.h"

namespace ascendtool::profile {

/// Loads the main trace of a capture. Marks and frequencies that it lacks are added from the traces beside
/// it. The capture gets the warnings, and the rank, the host and the groups that the trace names.
void load_text_timeline(const CaptureFiles& files, const TraceReading& reading, TimelineWriter& timeline,
                        RankCapture& capture);

/// Loads `step_trace_*.json`, and gives the same rows as its CSV would.
void load_iterations(const Paths& paths, const TraceReading& reading, TableWriter& tables,
                     std::vector<Warning>& warnings);

}  // namespace ascendtool::profile
