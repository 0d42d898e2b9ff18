#pragma once

#include <map>
#include <set>
#include <span>
#include <string>

#include "profile/model/capture.h"
#include "profile/store/rank_writer.h"

namespace ascendtool::profile {

/// Takes the rows of an entry's tables, from text or from a database, and sums up what it stores.
class TableWriter {
 public:
  TableWriter(RankWriter& file, Source source) : file_(file), source_(source) {}

  /// Says that the table's source exists, though it may have no rows.
  void declare(Table table) { counts_.try_emplace(table); }
  std::int64_t count(Table table) const;

  /// A kernel without a duration is left out, as is a row of sums. In text, those that communicate are among
  /// them, and get their own table.
  void add(Table table, std::span<const sql::Value> cells, std::span<const ExtraCell> extras = {});

  /// Sets the kernels and the memory, and for text the devices.
  void describe(RankCapture& entry) const;

 private:
  /// Returns the table that the row belongs in.
  std::optional<Table> note_kernel(std::span<const sql::Value> cells);
  void note_memory_record(std::span<const sql::Value> cells);
  std::optional<MemoryDigest> memory() const;

  RankWriter& file_;
  Source source_;
  std::map<Table, std::int64_t> counts_;
  std::map<std::string, KernelTotal, std::less<>> kernels_;
  MemoryDigest peaks_;
  std::set<std::int64_t> kernel_devices_;
  std::set<std::int64_t> memory_devices_;
};

}  // namespace ascendtool::profile
