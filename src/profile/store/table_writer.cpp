#include "profile/store/table_writer.h"

#include <algorithm>

#include "profile/model/numbers.h"

namespace ascendtool::profile {

using sql::integer_in;
using sql::text_in;

namespace {

/// msprof gives only the duration of an allocation. Without a release, it would seem to live for ever.
void fill_in_release(std::span<sql::Value> cells) {
  static const TableSchema& kSchema = schema_of(Table::kAllocation);
  static const std::size_t kStart = kSchema.index("start_ns");
  static const std::size_t kRelease = kSchema.index("release_ns");
  static const std::size_t kDuration = kSchema.index("dur_ns");
  const std::optional<std::int64_t> start_ns = integer_in(cells[kStart]);
  const std::optional<std::int64_t> dur_ns = integer_in(cells[kDuration]);
  if (start_ns && dur_ns > 0 && !integer_in(cells[kRelease]))
    cells[kRelease] = add_clamped(*start_ns, *dur_ns);
}

}  // namespace

std::int64_t TableWriter::count(Table table) const { return counts_.contains(table) ? counts_.at(table) : 0; }

void TableWriter::add(Table table, std::span<sql::Value> cells, std::span<const ExtraCell> extras) {
  if (table == Table::kStaticAllocation && text_in(cells.front()) == "TOTAL") return;
  if (table == Table::kMemoryRecord) note_memory_record(cells);
  if (table == Table::kAllocation) fill_in_release(cells);
  if (table == Table::kOpStatistic) note_statistic(cells);
  if (table == Table::kStepTrace) {
    if (const auto dur_ns = integer_in(cells[schema_of(table).index("dur_ns")]))
      iterations_ns_.push_back(*dur_ns);
  }
  ++counts_[table];
  file_.add_row(table, cells, extras);
}

void TableWriter::note_statistic(std::span<const sql::Value> cells) {
  const auto cell = [&](std::string_view column) {
    return cells[schema_of(Table::kOpStatistic).index(column)];
  };
  const std::optional<std::int64_t> count = integer_in(cell("count"));
  const std::optional<std::int64_t> total_ns = integer_in(cell("total_ns"));
  if (count > 0 && total_ns >= 0 && !is_communication_core(text_in(cell("core"))))
    statistics_.add(text_in(cell("type")), *count, *total_ns);
}

void TableWriter::note_memory_record(std::span<const sql::Value> cells) {
  static const TableSchema& kSchema = schema_of(Table::kMemoryRecord);
  static const std::size_t kComponent = kSchema.index("component");
  static const std::size_t kAllocated = kSchema.index("allocated_bytes");
  static const std::size_t kReserved = kSchema.index("reserved_bytes");
  static const std::size_t kDevice = kSchema.index("device");
  if (const auto device = integer_in(cells[kDevice])) memory_devices_.insert(*device);
  // "APP" is the whole process, not the framework's pool.
  if (text_in(cells[kComponent]) == "APP") return;
  peaks_.peak_allocated_bytes = std::max(peaks_.peak_allocated_bytes, integer_in(cells[kAllocated]));
  peaks_.peak_reserved_bytes = std::max(peaks_.peak_reserved_bytes, integer_in(cells[kReserved]));
}

std::optional<MemorySummary> TableWriter::memory() const {
  if (count(Table::kMemoryRecord) + count(Table::kAllocation) + count(Table::kStaticAllocation) == 0)
    return std::nullopt;
  MemorySummary summary = peaks_;
  if (counts_.contains(Table::kAllocation)) summary.allocations = count(Table::kAllocation);
  if (counts_.contains(Table::kStaticAllocation)) summary.static_operators = count(Table::kStaticAllocation);
  return summary;
}

void TableWriter::describe(RankCapture& capture) const {
  capture.memory = memory();
  capture.iterations_ns = iterations_ns_;
  std::vector<KernelTotal> statistics = statistics_.sorted();
  const bool lacks_types =
      capture.kernels.empty() || (capture.has_kernels_from_timeline && !capture.has_kernel_types);
  if (lacks_types && !statistics.empty()) {
    capture.kernels = std::move(statistics);
    capture.has_kernel_types = true;
  }
  if (capture.source == Source::kText && capture.devices.empty())
    capture.devices.assign(memory_devices_.begin(), memory_devices_.end());
}

}  // namespace ascendtool::profile
