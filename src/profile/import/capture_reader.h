#pragma once

#include <memory>
#include <vector>

#include "profile/read/capture_files.h"
#include "profile/read/trace_file.h"
#include "profile/store/rank_writer.h"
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
};

struct CaptureReadResult {
  RankCapture capture;
  std::vector<Call> calls;
  std::unique_ptr<RankWriter> file;  ///< not yet published; null if it would be empty

  /// If this returns false, the capture's warnings say why.
  bool has_data() const;
};

/// Reads either the text files or the databases, never both. A damaged file is skipped with a warning. Throws
/// a FileError if the store cannot be written.
CaptureReadResult read_capture(const CaptureFiles& files, const CaptureReadOptions& options);

/// Reads the calls of a capture in a cluster again. The import does not keep them, because they take much
/// memory and are seldom needed. Throws a FileError.
std::vector<Call> read_calls_again(const RankCapture& capture);

}  // namespace ascendtool::profile
