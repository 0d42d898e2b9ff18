#include "profile/model/tables.h"

#include <algorithm>

namespace ascendtool::profile {
namespace {

using enum ColumnKind;
using Columns = std::vector<ColumnSchema>;

constexpr bool kRequired = true;
constexpr ColumnSchema kDeviceColumn{"device", kDevice, "Device Type|Device|Device_id", "deviceId"};

/// Adds the columns that say what on the host started a task of the device.
Columns with_launch(Columns columns) {
  columns.insert(columns.end(),
                 {{"launch"}, {"launch_ns", kTimestamp}, {"operator"}, {"module"}, {"source"}});
  return columns;
}

Columns kernel_columns() {
  return with_launch({{"name", kName, "Op Name|Name", "name", kRequired},
                      {"type", kName, "OP Type|Type", "opType"},
                      {"core", kText, "Task Type|Accelerator Core", "taskType"},
                      {"start_ns", kTimestamp, "Task Start Time(us)|Start Time(us)"},
                      {"dur_ns", kDuration, "Task Duration(us)|Duration(us)", "", kRequired},
                      {"wait_ns", kDuration, "Task Wait Time(us)|Wait Time(us)"},
                      {"step", kInteger, "Step Id"},
                      {"device", kDevice, "Device_id"},
                      {"stream", kInteger, "Stream ID"},
                      {"task", kInteger, "Task ID"},
                      // A database that has both columns keeps the id of a text in blockDim.
                      {"blocks", kInteger, "Block Dim|Block Num", "blockNum|blockDim"},
                      {"input_shapes", kText, "Input Shapes", "inputShapes"},
                      {"input_types", kText, "Input Data Types", "inputDataTypes"},
                      {"input_formats", kText, "Input Formats", "inputFormats"},
                      {"output_shapes", kText, "Output Shapes", "outputShapes"},
                      {"output_types", kText, "Output Data Types", "outputDataTypes"},
                      {"output_formats", kText, "Output Formats", "outputFormats"}});
}

void add_memory_tables(std::vector<TableSchema>& tables) {
  tables.push_back({Table::kMemoryRecord,
                    "memory",
                    kFromCsv | kFeedsSummary | kReadableAlone,
                    {{"component", kName, "Component", "component", kRequired},
                     {"ts_ns", kTimestamp, "Timestamp(us)", "timestamp|timestampNs"},
                     {"allocated_bytes", kBytes, "Total Allocated", "totalAllocated|totalAllocate"},
                     {"reserved_bytes", kBytes, "Total Reserved", "totalReserved|totalReserve", kRequired},
                     {"active_bytes", kBytes, "Total Active", "totalActive"},
                     {"stream", kInteger, "Stream Ptr", "streamPtr"},
                     {"device", kDevice, "Device Type|Device", "deviceId"}}});
  tables.push_back({Table::kAllocation,
                    "allocation",
                    kFromCsv | kFeedsSummary | kReadableAlone,
                    {{"name", kName, "Name", "name", kRequired},
                     {"bytes", kBytes, "Size", "size", kRequired},
                     {"start_ns", kTimestamp, "Allocation Time(us)", "allocationTime"},
                     {"release_ns", kTimestamp, "Release Time(us)", "releaseTime"},
                     {"dur_ns", kDuration, "Duration(us)", "duration"},
                     {"active_release_ns", kTimestamp, "Active Release Time(us)", "activeReleaseTime"},
                     {"active_dur_ns", kDuration, "Active Duration(us)", "activeDuration"},
                     {"allocated_bytes", kBytes, "Allocation Total Allocated", "allocationTotalAllocated"},
                     {"reserved_bytes", kBytes, "Allocation Total Reserved", "allocationTotalReserved"},
                     {"active_bytes", kBytes, "Allocation Total Active", "allocationTotalActive"},
                     {"release_allocated_bytes", kBytes, "Release Total Allocated", "releaseTotalAllocated"},
                     {"release_reserved_bytes", kBytes, "Release Total Reserved", "releaseTotalReserved"},
                     {"release_active_bytes", kBytes, "Release Total Active", "releaseTotalActive"},
                     {"stream", kInteger, "Stream Ptr", "streamPtr"},
                     kDeviceColumn}});
  tables.push_back({Table::kStaticAllocation,
                    "static_allocation",
                    kFromCsv | kFeedsSummary,
                    {{"name", kName, "Op Name", "", kRequired},
                     {"bytes", kBytes, "Size", "", kRequired},
                     {"model", kText, "Model Name"},
                     {"graph", kInteger, "Graph ID"},
                     {"first_node", kInteger, "Node Index Start"},
                     {"last_node", kInteger, "Node Index End"},
                     kDeviceColumn}});
  tables.push_back({Table::kModuleMemory,
                    "module_memory",
                    kFromCsv,
                    {{"component", kName, "Component", "", kRequired},
                     {"ts_ns", kTimestamp, "Timestamp(us)", "timestampNs"},
                     {"reserved_bytes", kBytes, "Total Reserved", "totalReserved"},
                     kDeviceColumn}});
}

void add_statistics_tables(std::vector<TableSchema>& tables) {
  tables.push_back({Table::kOpStatistic,
                    "op_statistic",
                    kFromCsv | kOperatorReport | kReadableAlone,
                    {{"type", kName, "OP Type", "", kRequired},
                     {"core", kText, "Core Type"},
                     {"count", kInteger, "Count"},
                     {"total_ns", kDuration, "Total Time(us)"},
                     {"min_ns", kDuration, "Min Time(us)"},
                     {"avg_ns", kDuration, "Avg Time(us)"},
                     {"max_ns", kDuration, "Max Time(us)"},
                     {"percent", kReal, "Ratio(%)"},
                     {"model", kText, "Model Name"},
                     kDeviceColumn}});
  tables.push_back({Table::kApiStatistic,
                    "api_statistic",
                    kFromCsv | kOperatorReport,
                    {{"name", kName, "API Name", "", kRequired},
                     {"level", kText, "Level"},
                     {"count", kInteger, "Count"},
                     {"total_ns", kDuration, "Time(us)"},
                     {"min_ns", kDuration, "Min(us)"},
                     {"avg_ns", kDuration, "Avg(us)"},
                     {"max_ns", kDuration, "Max(us)"},
                     {"variance", kReal, "Variance"},
                     kDeviceColumn}});
  tables.push_back({Table::kOperatorDetail,
                    "operator_detail",
                    kFromCsv | kOperatorReport,
                    {{"name", kName, "Name", "", kRequired},
                     {"input_shapes", kText, "Input Shapes"},
                     {"call_stack", kText, "Call Stack"},
                     {"host_self_ns", kDuration, "Host Self Duration(us)"},
                     {"host_total_ns", kDuration, "Host Total Duration(us)"},
                     {"device_self_ns", kDuration, "Device Self Duration(us)"},
                     {"device_total_ns", kDuration, "Device Total Duration(us)"},
                     {"aicore_self_ns", kDuration, "Device Self Duration With AICore(us)"},
                     {"aicore_total_ns", kDuration, "Device Total Duration With AICore(us)"}}});
}

void add_offline_tables(std::vector<TableSchema>& tables) {
  tables.push_back({Table::kTaskTime,
                    "task_time",
                    kFromCsv | kOperatorReport,
                    {{"name", kName, "kernel_name", "", kRequired},
                     {"core", kText, "kernel_type"},
                     {"stream", kInteger, "stream_id"},
                     {"task", kInteger, "task_id"},
                     {"start_ns", kTimestamp, "task_start(us)"},
                     {"end_ns", kTimestamp, "task_stop(us)"},
                     {"dur_ns", kDuration, "task_time(us)"},
                     kDeviceColumn}});
  tables.push_back({Table::kFusionOp,
                    "fusion_op",
                    kFromCsv | kOperatorReport,
                    {{"name", kName, "Fusion Op", "", kRequired},
                     {"original_ops", kText, "Original Ops"},
                     {"model", kText, "Model Name"},
                     {"model_id", kInteger, "Model ID"},
                     {"input_bytes", kBytes, "Memory Input"},
                     {"output_bytes", kBytes, "Memory Output"},
                     {"weight_bytes", kBytes, "Memory Weight"},
                     {"workspace_bytes", kBytes, "Memory Workspace"},
                     {"total_bytes", kBytes, "Memory Total"},
                     kDeviceColumn}});
  tables.push_back({Table::kStepTrace,
                    "step_trace",
                    kFromCsv | kOperatorReport,
                    {{"iteration", kInteger, "Iteration ID", "", kRequired},
                     {"forward_start_ns", kTimestamp, "FP Start(us)"},
                     {"backward_end_ns", kTimestamp, "BP End(us)"},
                     {"end_ns", kTimestamp, "Iteration End(us)"},
                     {"dur_ns", kDuration, "Iteration Time(us)"},
                     {"forward_to_backward_ns", kDuration, "FP to BP Time(us)"},
                     {"refresh_ns", kDuration, "Iteration Refresh(us)"},
                     {"data_bound_ns", kDuration, "Data Aug Bound(us)"},
                     {"model_id", kInteger, "Model ID"},
                     kDeviceColumn}});
  tables.push_back({Table::kSuggestion,
                    "suggestion",
                    kOperatorReport,
                    {{"type"}, {"subtype"}, {"suggestion"}, {"operators"}}});
}

void add_timeline_tables(std::vector<TableSchema>& tables) {
  const auto with_process = [](ColumnSchema key, const Columns& rest) {
    Columns columns{key, {"process"}, {"pid"}, {"label"}, {"process_order", kInteger}, {"device", kInteger}};
    columns.insert(columns.end(), rest.begin(), rest.end());
    return columns;
  };
  tables.push_back({Table::kLane, "lane", kFromTimeline,
                    with_process({"lane", kInteger}, {{"thread"},
                                                      {"tid"},
                                                      {"thread_order", kInteger},
                                                      {"depths", kInteger},
                                                      {"slices", kInteger},
                                                      {"first_ns", kTimestamp},
                                                      {"last_ns", kTimestamp},
                                                      {"role"},
                                                      {"group_id"}})});
  tables.push_back({Table::kSliceTotal,
                    "slice_total",
                    kFromTimeline,
                    {{"lane", kInteger},
                     {"name"},
                     {"count", kInteger},
                     {"total_ns", kDuration},
                     {"min_ns", kDuration},
                     {"max_ns", kDuration},
                     {"role"}}});
  tables.push_back(
      {Table::kCounterSeries, "counter_series", kFromTimeline,
       with_process(
           {"series", kInteger},
           {{"name"}, {"unit_id"}, {"member"}, {"samples", kInteger}, {"min", kReal}, {"max", kReal}})});
  tables.push_back({Table::kCopy, "copy", kFromTimeline,
                    with_launch({{"name"},
                                 {"direction"},
                                 {"bytes", kBytes},
                                 {"start_ns", kTimestamp},
                                 {"dur_ns", kDuration},
                                 {"step", kInteger},
                                 {"device", kInteger},
                                 {"stream", kInteger}})});
}

std::vector<TableSchema> make_schemas() {
  std::vector<TableSchema> tables{
      {Table::kKernel, "kernel", kFromCsv | kFeedsSummary | kReadableAlone, kernel_columns()},
      {Table::kCommunicationKernel, "communication_kernel", kFromCsv | kFeedsSummary, kernel_columns()}};
  add_memory_tables(tables);
  add_statistics_tables(tables);
  add_offline_tables(tables);
  add_timeline_tables(tables);
  return tables;
}

}  // namespace

std::size_t TableSchema::index(std::string_view column) const {
  return std::ranges::find(columns, column, &ColumnSchema::name) - columns.begin();
}

std::vector<std::string_view> TableSchema::database_columns() const {
  std::vector<std::string_view> names(columns.size());
  std::ranges::transform(columns, names.begin(), &ColumnSchema::in_database);
  return names;
}

std::span<const TableSchema> table_schemas() {
  static const std::vector<TableSchema> kSchemas = make_schemas();
  return kSchemas;
}

}  // namespace ascendtool::profile
