#pragma once

#include <map>
#include <set>
#include <span>
#include <string>

#include "profile/model/capture.h"
#include "profile/model/kernel_totals.h"
#include "profile/store/rank_writer.h"

namespace ascendtool::profile {

/// Stores the rows of a capture's tables, from text or from a database, and summarises them.
class TableWriter {
 public:
  explicit TableWriter(RankWriter& file) : file_(file) {}

  /// Records that the table's source exists, even if it has no rows.
  void declare(Table table) { counts_.try_emplace(table); }
  std::int64_t count(Table table) const;

  /// Leaves out a row of totals, and fills in the time at which an allocation was released. Kernels must go
  /// through a KernelWriter.
  void add(Table table, std::span<sql::Value> cells, std::span<const ExtraCell> extras = {});

  /// Sets the capture's memory and iterations. If it has no kernels or devices, this also sets those, from
  /// the operator statistics and the memory records.
  void describe(RankCapture& capture) const;

 private:
  void note_statistic(std::span<const sql::Value> cells);

  void note_memory_record(std::span<const sql::Value> cells);
  std::optional<MemorySummary> memory() const;

  RankWriter& file_;

  std::map<Table, std::int64_t> counts_;
  KernelTotals statistics_;
  std::vector<std::int64_t> iterations_ns_;
  MemorySummary peaks_;

  std::set<std::int64_t> memory_devices_;
};

}  // namespace ascendtool::profile
