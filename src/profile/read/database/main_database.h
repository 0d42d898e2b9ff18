#pragma once

#include <set>
#include <vector>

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

/// `tables` is null if only the timeline is wanted. The kernels also go to `order`, unless that is null.
DeviceWork load_device_work(InputDatabase& database, SliceWriter& slices, TableWriter* tables,
                            KernelOrderBuilder* order);
/// Also adds the flows from the host to the device.
void load_host_calls(InputDatabase& database, const DeviceWork& work, SliceWriter& slices);
void load_counters(InputDatabase& database, SliceWriter& slices);

/// Reads what the database says about the capture itself: its host, rank, device and groups.
void load_identity(InputDatabase& database, RankCapture& capture);

/// Runs all the functions above, and loads the memory tables.
void load_main_database(InputDatabase& database, TimelineWriter& timeline, TableWriter* tables,
                        KernelOrderBuilder* order, RankCapture& capture);

}  // namespace ascendtool::profile
