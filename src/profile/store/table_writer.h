#pragma once

#include <map>
#include <set>
#include <span>
#include <string>

#include "profile/model/capture.h"
#include "profile/store/rank_writer.h"

namespace ascendtool::profile {

/// Stores the rows of a capture's tables, from text or from a database, and summarises them.
class TableWriter {
 public:
  TableWriter(RankWriter& file, Source source) : file_(file), source_(source) {}

  /// Records that the table's source exists, even if it has no rows.
  void declare(Table table) { counts_.try_emplace(table); }
  std::int64_t count(Table table) const;

  /// Leaves out a kernel without a duration, and a row of totals. Text files list communication kernels among
  /// the others, and this moves them to their own table.
  void add(Table table, std::span<const sql::Value> cells, std::span<const ExtraCell> extras = {});

  /// Sets the capture's kernels and memory. If the source is text, it also sets the devices.
  void describe(RankCapture& capture) const;

 private:
  /// Returns the table that the row belongs in, or std::nullopt if the row is left out.
  std::optional<Table> note_kernel(std::span<const sql::Value> cells);
  void note_memory_record(std::span<const sql::Value> cells);
  std::optional<MemorySummary> memory() const;

  RankWriter& file_;
  Source source_;
  std::map<Table, std::int64_t> counts_;
  std::map<std::string, KernelTotal, std::less<>> kernels_;
  MemorySummary peaks_;
  std::set<std::int64_t> kernel_devices_;
  std::set<std::int64_t> memory_devices_;
};

}  // namespace ascendtool::profile
