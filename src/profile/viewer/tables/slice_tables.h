#pragma once

#include <memory>
#include <span>

#include "profile/viewer/store_access/listing.h"
#include "profile/viewer/tables/result_table.h"
#include "profile/viewer/timeline/search.h"

// In these tables, a slice that touches the time range counts with its whole duration.

namespace ascendtool::profile::viewer {

/// Selects some lanes of a rank over a time range.
struct Scope {
  std::int64_t entry_id = 0;
  std::shared_ptr<const Timeline> timeline;
  std::vector<std::int64_t> lanes;
  Range time_ns;
};

/// Returns totals and self times by slice name.
ResultTable slice_totals(std::span<const Scope> scopes);

/// Lists all slices, or those of one name, by rank and start. Sets `is_cut` if there are too many.
ResultTable slices_table(std::span<const Scope> scopes, const std::optional<std::string>& name,
                         std::size_t max_rows = 10'000'000);
ResultTable hits_table(std::int64_t entry_id, const Timeline& timeline, const Hits& hits);

/// Sums slices by name over the processes of one role. For communication it counts operators, not tasks.
ResultTable role_summary(const Timeline& timeline, Role role, Range time_ns);

/// Returns the computing, exposed communication, free and end-to-end time of each device. Unlike the other
/// tables, this one clips slices to `time_ns`.
ResultTable overall_times(const Timeline& timeline, Range time_ns);

}  // namespace ascendtool::profile::viewer
