#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "profile/read/capture_files.h"
#include "profile/read/trace_file.h"
#include "profile/store/rank_writer.h"
#include "profile/store/sorter.h"

namespace ascendtool::profile {

struct EntryReading {
  Source preferred = Source::kDatabase;
  SortingRoom room;  ///< its folder is that of the store's rank files
  TraceReading traces;
  /// Leaves out the timeline and the tables, which are nearly all the work, and all that a cluster can do
  /// without.
  bool defers_bulk = false;
  bool writes_file = true;  ///< else the bulk is only summed up, and the room may be anywhere
};

struct ReadEntry {
  RankCapture entry;
  std::vector<Call> calls;
  std::unique_ptr<RankWriter> file;  ///< not yet published; null if it would be empty

  /// If not, the entry's warnings say why.
  bool has_data() const;
};

/// Reads text or databases, and never both. A damaged file costs only itself. Throws a FileError if the store
/// cannot be written.
ReadEntry read_entry(const EntryFiles& files, const EntryReading& reading);

/// The calls of an entry of a cluster, which are too many to keep in memory unless they are asked for.
/// Throws a FileError.
std::vector<Call> read_calls_again(const RankCapture& entry);

}  // namespace ascendtool::profile
