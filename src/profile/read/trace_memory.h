#pragma once

#include "profile/store/table_writer.h"
#include "profile/store/timeline_writer.h"

namespace ascendtool::profile {

/// Fills the memory tables from the `[memory]` events of a GPU trace, whose events must have been written.
void load_memory_events(TimelineWriter& timeline, TableWriter& tables);

}  // namespace ascendtool::profile
