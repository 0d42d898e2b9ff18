#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "profile/read/database/slice_writer.h"
#include "profile/store/table_writer.h"

// The parts of reading the profiler's main database. Each throws a FileError.

namespace ascendtool::profile {

/// A slice on a device, and the connection by which the host's calls name it.
struct Dispatched {
  std::int64_t connection = 0;
  Anchor anchor;
};

struct DeviceWork {
  std::set<std::int64_t> devices;  ///< of the tasks
  std::vector<Dispatched> tasks;
  /// Kernels, copies and communication operators: what the host's calls have flows to.
  std::vector<Dispatched> targets;
};

/// `tables` is null if only the timeline is wanted.
DeviceWork load_device_work(InputDatabase& database, SliceWriter& slices, TableWriter* tables);
/// With the flows.
void load_host_calls(InputDatabase& database, const DeviceWork& work, SliceWriter& slices);
void load_counters(InputDatabase& database, SliceWriter& slices);
void load_memory(InputDatabase& database, TableWriter& tables);

/// What the database says of the entry itself: its host, rank, device and groups.
void load_identity(InputDatabase& database, RankCapture& entry);

/// All of the above.
void load_main_database(InputDatabase& database, TimelineWriter& timeline, TableWriter* tables,
                        RankCapture& entry);

}  // namespace ascendtool::profile
