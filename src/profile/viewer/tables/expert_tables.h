#pragma once

#include "profile/viewer/listing.h"
#include "profile/viewer/tables/result_table.h"
#include "profile/viewer/timeline/timeline.h"

// What on one card could be made faster, the worst first.

namespace ascendtool::profile::view {

/// Kernels on the AI CPU, with a word for what would move each to the AI Core.
ResultTable ai_cpu_kernels(const Card& card, Range time_ns);

/// Kernels that follow each other on a stream, and for which CANN has one operator.
ResultTable fusible_sequences(const Card& card, Range time_ns);

/// Operators that an idle device had to wait for, and those that were compiled while it waited.
ResultTable dispatch_delays(const Card& card, const Timeline& timeline, Range time_ns);

}  // namespace ascendtool::profile::view
