#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

// The tables that each rank has. One description serves the CSV reader, the database reader, the store and
// SQL.

namespace ascendtool::profile {

enum class ColumnKind : std::uint8_t {
  kText,
  kName,  ///< text that is `N/A` rather than null
  kInteger,
  kReal,
  kMoment,    ///< ns; us in a CSV
  kDuration,  ///< likewise
  kBytes,     ///< in a CSV, in the unit that ends the header
  kDevice,    ///< in a CSV, `3` or `NPU:3`
};

struct ColumnSchema {
  std::string_view name;
  ColumnKind kind = ColumnKind::kText;
  /// Alternatives between bars.
  std::string_view in_csv;
  std::string_view in_database;
  bool is_required = false;  ///< in a CSV

  bool is_text() const { return kind == ColumnKind::kText || kind == ColumnKind::kName; }
};

enum class Table : std::uint8_t {
  kKernel,
  kCommunicationKernel,
  kMemoryRecord,
  kAllocation,
  kStaticAllocation,
  // No figure of the summary depends on these.
  kModuleMemory,
  kOpStatistic,
  kApiStatistic,
  kOperatorDetail,
  kTaskTime,
  kFusionOp,
  kStepTrace,
  kSuggestion,
  // Of the timeline.
  kLane,
  kSliceTotal,
  kCounterSeries,
};

struct TableSchema {
  Table table;
  std::string_view name;
  std::vector<ColumnSchema> columns;

  /// The column must exist.
  std::size_t index(std::string_view column) const;
  std::vector<std::string_view> database_columns() const;
  /// Then it has a last column `extra`, for what else its file has.
  bool is_from_csv() const { return table < Table::kSuggestion; }
};

/// A cell that a table has no column for.
struct ExtraCell {
  std::string_view name;
  std::string_view value;
};

/// By Table.
std::span<const TableSchema> table_schemas();
inline const TableSchema& schema_of(Table table) { return table_schemas()[static_cast<std::size_t>(table)]; }

}  // namespace ascendtool::profile
