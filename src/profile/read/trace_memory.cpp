#include "profile/read/trace_memory.h"

#include "profile/analysis/host_stacks.h"
#include "profile/read/allocation_pairs.h"

namespace ascendtool::profile {
namespace {

void add_memory_record(const MemoryEvent& event, TableWriter& tables) {
  const TableSchema& schema = schema_of(Table::kMemoryRecord);
  std::vector<sql::Value> cells{"PyTorch"};
  cells.resize(schema.columns.size());
  cells[schema.index("ts_ns")] = sql::value_of(event.ts_ns);
  cells[schema.index("allocated_bytes")] = sql::value_of(event.allocated_bytes);
  cells[schema.index("reserved_bytes")] = sql::value_of(event.reserved_bytes);
  cells[schema.index("device")] = sql::value_of(event.device);
  tables.add(Table::kMemoryRecord, cells);
}

}  // namespace

void load_memory_events(TimelineWriter& timeline, TableWriter& tables) {
  constexpr std::int64_t kCpu = 0;
  RankWriter& file = timeline.file();
  const RankWriter::TextId name = file.find_text(kMemoryEvent).value_or(0);
  if (name == 0) return;
  const std::vector<RowKey> rows =
      timeline.rows_where([&](const Lane& lane) { return lane.facts.by_name.contains(name); });
  HostStacks stacks(timeline);
  AllocationPairs pairs(tables);
  SliceArguments arguments;
  for_each_in_order<SliceItem>(file, rows, [&](RowKey row, const SliceItem& slice) {
    if (slice.name != name) return;
    arguments.parse(file.arguments(slice.arguments));
    const std::optional<std::int64_t> bytes = arguments.integer("Bytes");
    if (!bytes || arguments.integer("Device Type") == kCpu) return;
    const MemoryEvent event{slice.start_ns, arguments.integer("Device Id"), arguments.integer("Addr"),
                            arguments.integer("Total Allocated"), arguments.integer("Total Reserved")};
    add_memory_record(event, tables);
    if (*bytes < 0) return pairs.release(event);
    const Launch::TextId owner =
        stacks.launch_at({slice.start_ns, row.series, row.depth, slice.start_ns}).outer_operator;
    pairs.allocate(event, std::string(file.text(owner == 0 ? name : owner)), bytes);
  });
  pairs.finish();
}

}  // namespace ascendtool::profile
