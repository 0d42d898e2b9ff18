#pragma once

#include <memory>
#include <span>

#include "profile/viewer/listing.h"
#include "profile/viewer/tables/result_table.h"
#include "profile/viewer/timeline/search.h"

// Tables of slices. Those that touch a stretch of time count with their whole durations.

namespace ascendtool::profile::view {

/// Some lanes of a card over some time.
struct Scope {
  std::int64_t card = 0;
  std::shared_ptr<const Timeline> timeline;
  std::vector<std::int64_t> lanes;
  Range time_ns;
};

/// By name, with self times.
ResultTable slice_totals(std::span<const Scope> scopes);

/// All, or those of one name; by card and start. The table says if it was cut.
ResultTable slices_table(std::span<const Scope> scopes, const std::optional<std::string>& name,
                         std::size_t most_rows = 10'000'000);
ResultTable hits_table(std::int64_t card, const Timeline& timeline, const Hits& hits);

/// By name, for the processes of one role. Of communication only the operators count, and not their tasks.
ResultTable role_summary(const Timeline& timeline, Role role, Range time_ns);

/// Computing, exposed communication, free and end-to-end time of each device. Here only what lies within
/// the time counts.
ResultTable overall_times(const Timeline& timeline, Range time_ns);

}  // namespace ascendtool::profile::view
