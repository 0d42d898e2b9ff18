#pragma once

#include <vector>

#include "profile/import/capture_builder.h"
#include "profile/read/capture_files.h"
#include "profile/read/trace_file.h"
#include "profile/store/sorter.h"

namespace ascendtool::profile {

struct CaptureReadOptions {
  Source preferred = Source::kDatabase;
  SortOptions sorting;  ///< Its folder also receives the rank file.
  TraceReading traces;
  /// If this is set, only what a cluster needs is read. The timeline and the tables, which are nearly all the
  /// work, are left out.
  bool defers_parsing = false;
  /// If this is false, the timeline and the tables are only summarised, and any folder will do for sorting.
  bool writes_file = true;
  bool reads_only_times = false;  ///< as in an ImportRequest
};

/// Reads either the text files or the databases, never both. A damaged file is skipped with a warning. Throws
/// a FileError if the store cannot be written.
CaptureReadResult read_capture(const CaptureFiles& files, const CaptureReadOptions& options);

/// Returns whether a cluster can do without the capture's timeline. A GPU trace has nothing else, and
/// only its timeline shows whether a profile without a rank has one.
bool can_defer(const CaptureFiles& files);

/// Reads the calls of a capture in a cluster again. The import does not keep them, because they take much
/// memory and are seldom needed. Throws a FileError.
std::vector<Call> read_calls_again(const RankCapture& capture);

}  // namespace ascendtool::profile
