#pragma once

#include <map>
#include <optional>
#include <string>

#include "profile/store/rank_reader.h"
#include "profile/viewer/store_access/listing.h"
#include "profile/viewer/tables/result_table.h"

// These tables come from the kernels, the memory records and the other CSV files of one rank.

namespace ascendtool::profile::viewer {

/// Returns a table of the store, with the extra columns of its source file and without empty columns.
ResultTable stored_table(const ListedRank& rank, Table table);
/// Returns the rank's tables that no other view shows.
std::vector<Table> secondary_tables_of(const ListedRank& rank);
/// Returns whether the rank has any secondary table, kernel or communication kernel.
bool has_operator_tables(const ListedRank& rank);

/// Maps a column to the wanted text. An empty optional matches null.
using CellFilter = std::map<std::string, std::optional<std::string>>;
/// `table` is kKernel or kCommunicationKernel.
ResultTable kernels_table(const ListedRank& rank, Table table, const CellFilter& filter, Range time_ns);

/// Sums kernel times, grouped by `columns`. Totals and shares count all groups, not only the `top` ones.
ResultTable operators_table(const ListedRank& rank, Table table, const std::vector<std::string>& columns,
                            std::size_t top);

struct AllocationFilter {
  std::string name_part;
  Range bytes;
  Range alive;  ///< times, or node indices for static allocations
};
/// `table` is kAllocation or kStaticAllocation.
ResultTable allocations_table(const ListedRank& rank, Table table, const AllocationFilter& filter);

/// Returns the peak of reserved memory for each pool and module, with its time.
ResultTable memory_peaks(const ListedRank& rank);

}  // namespace ascendtool::profile::viewer
