#pragma once

#include <set>
#include <vector>

#include "profile/read/database/kernel_rows.h"
#include "profile/read/database/slice_writer.h"
#include "profile/store/table_writer.h"

// These functions read the parts of the profiler's main database. Each throws a FileError if that fails.

namespace ascendtool::profile {

/// Holds a slice and the connection id that links it to other slices.
struct ConnectedSlice {
  std::int64_t connection = 0;
  SliceRef slice;
};

struct DeviceWork {
  std::set<std::int64_t> devices;  ///< the devices that ran the tasks
  std::vector<ConnectedSlice> tasks;
  /// The flows from the host's calls end at these slices: kernels, copies and communication operators.
  std::vector<ConnectedSlice> targets;
};

DeviceWork load_device_work(InputDatabase& database, SliceWriter& slices, KernelRows& kernels);
/// Also adds the flows from the host to the device.
void load_host_calls(InputDatabase& database, const DeviceWork& work, SliceWriter& slices);
void load_counters(InputDatabase& database, SliceWriter& slices);

/// Reads what the database says about the capture itself: its host, rank, device and groups.
void load_identity(InputDatabase& database, RankCapture& capture);

/// Runs the three functions that load the timeline, and sets the capture's devices.
void load_database_timeline(InputDatabase& database, TimelineWriter& timeline, KernelRows& kernels,
                            RankCapture& capture);
void load_memory(InputDatabase& database, TableWriter& tables);
std::vector<StepMark> read_step_marks(InputDatabase& database);

}  // namespace ascendtool::profile
