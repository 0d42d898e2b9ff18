#include "profile/read/database/main_database.h"

#include "base/stable_sort.h"
#include "profile/model/numbers.h"
#include "profile/read/allocation_pairs.h"
#include "profile/read/metadata.h"

namespace ascendtool::profile {
namespace {

using Row = InputDatabase::Row;
using Cells = std::vector<sql::Value>;

/// `adjust` gets the cells and the row's `other` column. It may change the cells, and returns whether to keep
/// them.
template <class Adjust>
void copy_table(InputDatabase& database, std::string_view source, Table table, TableWriter& tables,
                std::string_view other, const Adjust& adjust) {
  if (!database.has_table(source)) return;
  const TableSchema& schema = schema_of(table);
  std::vector<std::string_view> columns = schema.database_columns();
  columns.push_back(other);
  Cells cells(schema.columns.size());
  const int count = static_cast<int>(cells.size());
  database.for_each_row(source, columns, [&](const Row& row) {
    for (int i = 0; i < count; ++i)
      cells[i] = schema.columns[i].is_text() ? database.text(row.integer(i)) : sql::value_of(row.integer(i));
    if (adjust(cells, row.integer(count))) tables.add(table, cells);
  });
}

bool keep(Cells&, std::optional<std::int64_t>) { return true; }

/// These records describe the graph engine's pool, even when they have the name of the whole process.
bool keep_as_pool(Cells& cells, std::optional<std::int64_t>) {
  if (sql::text_in(cells.front()) == "APP") cells.front() = "GE";
  return true;
}

/// Adds the memory of the whole process, which a text profile has among its records.
void add_process_curve(InputDatabase& database, TableWriter& tables) {
  const TableSchema& schema = schema_of(Table::kMemoryRecord);
  Cells cells{"APP"};
  cells.resize(schema.columns.size());
  database.for_each_row("NPU_MEM", {"type", "timestampNs", "hbm", "ddr", "deviceId"}, [&](const Row& row) {
    if (database.text(row.integer(0)) != "app") return;
    cells[schema.index("ts_ns")] = sql::value_of(row.integer(1));
    cells[schema.index("reserved_bytes")] =
        add_clamped(row.integer(2).value_or(0), row.integer(3).value_or(0));
    cells[schema.index("device")] = sql::value_of(row.integer(4));
    tables.add(Table::kMemoryRecord, cells);
  });
}

/// CANN records an allocation and its release in two rows.
void pair_allocations(InputDatabase& database, TableWriter& tables) {
  struct Record {
    MemoryEvent event;
    std::optional<std::int64_t> name, bytes;
    bool allocates = false;
  };
  std::vector<Record> records;
  database.for_each_row(
      "NPU_OP_MEM",
      {"timestampNs", "deviceId", "addr", "totalAllocate", "totalReserve", "operatorName", "size", "type"},
      [&](const Row& row) {
        records.push_back({{row.integer(0), row.integer(1), row.integer(2), row.integer(3), row.integer(4)},
                           row.integer(5),
                           row.integer(6),
                           database.text(row.integer(7)) == "allocate"});
      });
  sort_stably(records, {}, [](const Record& record) { return record.event.ts_ns; });
  AllocationPairs pairs(tables);
  for (const auto& [event, name, bytes, allocates] : records)
    allocates ? pairs.allocate(event, std::string(database.text(name)), bytes) : pairs.release(event);
  pairs.finish();
}

}  // namespace

void load_memory(InputDatabase& database, TableWriter& tables) {
  // The framework's own tables are preferred, and those of CANN are the fallback.
  copy_table(database, "MEMORY_RECORD", Table::kMemoryRecord, tables, "", keep);
  if (tables.count(Table::kMemoryRecord) == 0)
    copy_table(database, "NPU_OP_MEM", Table::kMemoryRecord, tables, "", keep_as_pool);
  if (database.has_table("OP_MEMORY")) tables.declare(Table::kAllocation);
  copy_table(database, "OP_MEMORY", Table::kAllocation, tables, "", keep);
  if (tables.count(Table::kAllocation) == 0) pair_allocations(database, tables);
  if (tables.count(Table::kMemoryRecord) + tables.count(Table::kAllocation) > 0)
    add_process_curve(database, tables);

  const InputDatabase::Names modules = database.names_in("ENUM_MODULE");
  copy_table(database, "NPU_MODULE_MEM", Table::kModuleMemory, tables, "moduleId",
             [&](Cells& cells, std::optional<std::int64_t> id) {
               if (const auto module = modules.find(id.value_or(-1)); module != modules.end())
                 cells.front() = module->second;
               return true;
             });
}

void load_identity(InputDatabase& database, RankCapture& capture) {
  database.for_each_row("HOST_INFO", {"hostUid", "hostName"}, [&](const Row& row) {
    if (!capture.host && !row.is_null(1)) capture.host = {std::string(row.text(0)), std::string(row.text(1))};
  });
  database.for_each_row("RANK_DEVICE_MAP", {"rankId", "deviceId"}, [&](const Row& row) {
    capture.rank_devices.push_back({row.integer(0).value_or(-1), row.integer(1).value_or(-1)});
  });
  database.for_each_row("META_DATA", {"name", "value"},
                        [&](const Row& row) { set_metadata(row.text(0), row.text(1), capture.metadata); });
}

void load_database_timeline(InputDatabase& database, TimelineWriter& timeline, KernelRows& kernels,
                            RankCapture& capture) {
  SliceWriter slices(timeline);
  const DeviceWork work = load_device_work(database, slices, kernels);
  load_host_calls(database, work, slices);
  load_counters(database, slices);
  capture.devices.assign(work.devices.begin(), work.devices.end());
}

std::vector<StepMark> read_step_marks(InputDatabase& database) {
  std::vector<StepMark> marks;
  database.for_each_row("STEP_TIME", {"startNs", "endNs", "id"}, [&](const Row& row) {
    const std::optional<Span> span = span_at(row);
    if (span && !row.is_null(2)) marks.push_back({*row.integer(2), span->start_ns, span->end_ns});
  });
  return marks;
}

}  // namespace ascendtool::profile
