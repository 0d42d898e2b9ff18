#include "profile/read/allocation_pairs.h"

#include <vector>

#include "profile/model/numbers.h"

namespace ascendtool::profile {

void AllocationPairs::allocate(const MemoryEvent& event, std::string name,
                               std::optional<std::int64_t> bytes) {
  // An address that is given out again was released, although no event says when.
  if (const auto earlier = alive_.extract({event.device, event.address}))
    write(earlier.mapped(), {.ts_ns = event.address ? event.ts_ns : std::nullopt});
  alive_[{event.device, event.address}] = {event, std::move(name), bytes};
}

void AllocationPairs::release(const MemoryEvent& event) {
  if (!event.address) return;
  if (const auto buffer = alive_.extract({event.device, event.address})) write(buffer.mapped(), event);
}

void AllocationPairs::finish() {
  for (const auto& [place, buffer] : alive_) write(buffer, {});
}

void AllocationPairs::write(const Buffer& buffer, const MemoryEvent& release) {
  const TableSchema& schema = schema_of(Table::kAllocation);
  const MemoryEvent& allocation = buffer.allocation;
  std::vector<sql::Value> cells{buffer.name};
  cells.resize(schema.columns.size());
  const auto set = [&](std::string_view column, std::optional<std::int64_t> value) {
    cells[schema.index(column)] = sql::value_of(value);
  };
  set("bytes", buffer.bytes);
  set("start_ns", allocation.ts_ns);
  set("release_ns", release.ts_ns);
  if (allocation.ts_ns >= 0 && release.ts_ns) set("dur_ns", add_clamped(*release.ts_ns, -*allocation.ts_ns));
  set("allocated_bytes", allocation.allocated_bytes);
  set("reserved_bytes", allocation.reserved_bytes);
  set("release_allocated_bytes", release.allocated_bytes);
  set("release_reserved_bytes", release.reserved_bytes);
  set("device", allocation.device);
  tables_.add(Table::kAllocation, cells);
}

}  // namespace ascendtool::profile
