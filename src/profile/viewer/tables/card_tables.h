#pragma once

#include <map>
#include <optional>
#include <string>

#include "profile/store/rank_reader.h"
#include "profile/viewer/listing.h"
#include "profile/viewer/tables/result_table.h"

// Tables from the kernels, the memory and the lesser files of one card.

namespace ascendtool::profile::view {

/// A table as the store has it, with its file's other columns, and without those that are empty.
ResultTable stored_table(const Card& card, Table table);
/// Of those that no other view shows.
std::vector<Table> lesser_tables_of(const Card& card);
/// Those, or kernels of either kind.
bool has_operator_tables(const Card& card);

/// By column; none asks for null.
using CellFilter = std::map<std::string, std::optional<std::string>>;
/// `table` is one of the two of kernels.
ResultTable kernels_table(const Card& card, Table table, const CellFilter& filter, Range time_ns);

/// Their times, grouped by some of their columns. The totals and shares are of all, and not only of the top.
ResultTable operators_table(const Card& card, Table table, const std::vector<std::string>& columns,
                            std::size_t top);

struct AllocationFilter {
  std::string name_part;
  Range bytes;
  Range alive;  ///< in time, or for static ones in nodes
};
/// `table` is one of the two of allocations.
ResultTable allocations_table(const Card& card, Table table, const AllocationFilter& filter);

/// The most that each pool and module reserved, and when.
ResultTable memory_peaks(const Card& card);

}  // namespace ascendtool::profile::view
