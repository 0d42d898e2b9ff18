#pragma once

#include "profile/viewer/store_access/listing.h"
#include "profile/viewer/tables/result_table.h"
#include "profile/viewer/timeline/timeline.h"

// These tables list what could be made faster on one rank, the worst first.

namespace ascendtool::profile::viewer {

/// Lists the kernels on the AI CPU, each with advice on how to move it to the AI Core.
ResultTable ai_cpu_kernels(const ListedRank& rank, Range time_ns);

/// Lists sequences of kernels on one stream for which CANN has a fused operator.
ResultTable fusible_sequences(const ListedRank& rank, Range time_ns);

/// Lists the operators that an idle device waited for, and those that were compiled at run time.
ResultTable dispatch_delays(const ListedRank& rank, const Timeline& timeline, Range time_ns);

}  // namespace ascendtool::profile::viewer
