#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

// This file describes the tables that each rank has. The CSV reader, the database reader, the store and SQL
// all use this one description.

namespace ascendtool::profile {

inline constexpr std::string_view kMissingName = "N/A";

enum class ColumnKind : std::uint8_t {
  kText,
  kName,  ///< text that is kMissingName when it is missing, not null
  kInteger,
  kReal,
  kTimestamp,  ///< a timestamp in ns; in a CSV file, in us
  kDuration,   ///< a duration in ns; in a CSV file, in us
  kBytes,      ///< in a CSV file, in the unit at the end of the header
  kDevice,     ///< in a CSV file, `3` or `NPU:3`
};

struct ColumnSchema {
  std::string_view name;
  ColumnKind kind = ColumnKind::kText;
  /// These two list alternative column names, separated by `|`.
  std::string_view in_csv;
  std::string_view in_database;
  bool is_required = false;  ///< true if a CSV file must have the column

  bool is_text() const { return kind == ColumnKind::kText || kind == ColumnKind::kName; }
};

/// The values index `table_schemas()`. The properties of a table are the flags of its schema.
enum class Table : std::uint8_t {
  kKernel,
  kCommunicationKernel,
  kMemoryRecord,
  kAllocation,
  kStaticAllocation,
  kModuleMemory,
  kOpStatistic,
  kApiStatistic,
  kOperatorDetail,
  kTaskTime,
  kFusionOp,
  kStepTrace,
  kSuggestion,
  kLane,
  kSliceTotal,
  kCounterSeries,
  kCopy,
};

enum TableFlag : std::uint8_t {
  /// The profiler writes the table as a CSV file. The store adds a last column, `extra`, for the cells that
  /// have no column in the schema.
  kFromCsv = 1 << 0,
  /// The import computes the table from the timeline.
  kFromTimeline = 1 << 1,
  /// Figures of the summary depend on the table. Damage to any other table does not count as lost data.
  kFeedsSummary = 1 << 2,
  /// The table's file is a profile by itself if the user names it.
  kReadableAlone = 1 << 3,
  /// The viewer offers the table, as it is, beside the operators.
  kOperatorReport = 1 << 4,
};

struct TableSchema {
  Table table;
  std::string_view name;
  int flags = 0;  ///< a combination of TableFlag values
  std::vector<ColumnSchema> columns;

  /// The column must exist.
  std::size_t index(std::string_view column) const;
  std::vector<std::string_view> database_columns() const;
  bool has(TableFlag flag) const { return (flags & flag) != 0; }
  bool is_from_csv() const { return has(kFromCsv); }
};

/// These are the places of the columns in `kernel` and `communication_kernel`.
struct KernelColumn {
  enum Place : std::uint8_t {
    kName,
    kType,
    kCore,
    kStart,
    kDuration,
    kWait,
    kStep,
    kDevice,
    kStream,
    kTask,
    kBlocks,
    kInputShapes,
    kInputTypes,
    kInputFormats,
    kOutputShapes,
    kOutputTypes,
    kOutputFormats,
    kLaunch,
    kLaunchStart,
    kOperator,
    kModule,
    kSource,
    kCount
  };
};

/// Holds a cell for which the schema has no column.
struct ExtraCell {
  std::string_view name;
  std::string_view value;
};

/// A GPU's attention kernel has this cell if it is causal.
inline constexpr std::string_view kCausalCell = "is_causal";

/// Table indexes the result.
std::span<const TableSchema> table_schemas();
inline const TableSchema& schema_of(Table table) { return table_schemas()[static_cast<std::size_t>(table)]; }

}  // namespace ascendtool::profile
