#include "profile/store/table_writer.h"

#include <algorithm>

#include "base/stable_sort.h"
#include "profile/model/numbers.h"

namespace ascendtool::profile {

using sql::integer_in;
using sql::text_in;

std::int64_t TableWriter::count(Table table) const { return counts_.contains(table) ? counts_.at(table) : 0; }

void TableWriter::add(Table table, std::span<const sql::Value> cells, std::span<const ExtraCell> extras) {
  std::optional<Table> target = table;
  if (table == Table::kKernel) target = note_kernel(cells);
  if (table == Table::kMemoryRecord) note_memory_record(cells);
  if (!target || (table == Table::kStaticAllocation && text_in(cells.front()) == "TOTAL")) return;
  ++counts_[*target];
  file_.add_row(*target, cells, extras);
}

std::optional<Table> TableWriter::note_kernel(std::span<const sql::Value> cells) {
  static const TableSchema& kSchema = schema_of(Table::kKernel);
  static const std::size_t kType = kSchema.index("type");
  static const std::size_t kCore = kSchema.index("core");
  static const std::size_t kDuration = kSchema.index("dur_ns");
  static const std::size_t kDevice = kSchema.index("device");
  if (const auto device = integer_in(cells[kDevice])) kernel_devices_.insert(*device);
  const std::optional<std::int64_t> dur_ns = integer_in(cells[kDuration]);
  if (!dur_ns) return std::nullopt;
  if (source_ == Source::kText &&
      (text_in(cells[kCore]) == "HCCL" || text_in(cells[kCore]) == "COMMUNICATION"))
    return Table::kCommunicationKernel;
  const std::string_view type = text_in(cells[kType]);
  auto total = kernels_.find(type);
  if (total == kernels_.end()) total = kernels_.emplace(type, KernelTotal{std::string(type)}).first;
  ++total->second.count;
  total->second.total_ns = add_clamped(total->second.total_ns, *dur_ns);
  return Table::kKernel;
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
  for (const auto& [type, total] : kernels_) capture.kernels.push_back(total);
  sort_stably(capture.kernels, std::greater(), &KernelTotal::total_ns);
  capture.memory = memory();
  if (source_ == Source::kDatabase) return;
  const std::set<std::int64_t>& devices = kernel_devices_.empty() ? memory_devices_ : kernel_devices_;
  capture.devices.assign(devices.begin(), devices.end());
}

}  // namespace ascendtool::profile
