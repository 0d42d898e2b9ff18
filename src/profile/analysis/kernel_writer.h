#pragma once

#include <array>
#include <map>
#include <set>
#include <span>

#include "profile/analysis/overlap.h"
#include "profile/analysis/task_index.h"
#include "profile/model/capture.h"
#include "profile/model/tables.h"

namespace ascendtool::profile {

using KernelCells = std::array<sql::Value, KernelColumn::kCount>;

/// Sets the five columns that end the tables of kernels and copies.
void set_launch_cells(const Launch& launch, std::span<sql::Value> cells);

/// Stores the kernels and the communication calls of a capture, whichever file they come from, and
/// summarises them.
class KernelWriter {
 public:
  /// Without `writes_rows`, the kernels go only into the overlap.
  KernelWriter(RankWriter& file, const SortOptions& sorting, bool writes_rows)
      : file_(file), writes_rows_(writes_rows), tasks_(sorting), overlap_(sorting) {}

  /// The tasks of the timeline go here before the first row comes.
  TaskIndex& tasks() { return tasks_; }
  Overlap& overlap() { return overlap_; }

  /// Adds a row of a table, and joins it to its task. The row must have a duration.
  void add(std::span<sql::Value> cells, std::span<const ExtraCell> extras = {});
  /// Adds a row that has its launch already, if there is one.
  void add_joined(std::span<sql::Value> cells, std::span<const ExtraCell> extras = {});
  /// Sets the time for which the device had waited. Rows must come in the order of their starts.
  void set_wait(std::span<sql::Value> cells);

  /// Call this when the capture has its steps.
  void describe(RankCapture& capture);

 private:
  void add_busy_time(std::span<const sql::Value> cells, bool is_call);

  RankWriter& file_;
  bool writes_rows_;
  TaskIndex tasks_;
  Overlap overlap_;
  KernelTotals totals_;

  std::set<std::int64_t> devices_;
  std::map<std::optional<std::int64_t>, std::int64_t> last_ends_ns_;  // by device
  bool has_types_ = false;
};

}  // namespace ascendtool::profile
