// This file loads tasks, kernels and communication operators, and derives the Overlap Analysis from them.

#include <fmt/core.h>

#include <unordered_map>

#include "profile/analysis/overlap.h"
#include "profile/read/database/main_database.h"

namespace ascendtool::profile {
namespace {

using Row = InputDatabase::Row;
using Id = std::optional<std::int64_t>;

constexpr std::string_view kCommunication = "Communication";

/// Names a column of COMMUNICATION_TASK_INFO or COMMUNICATION_OP that becomes an argument of the slice.
struct Argument {
  std::string_view key;
  std::string_view column;
  std::string_view names_table;  ///< empty for a plain number
};

constexpr std::string_view kStrings = "STRING_IDS";
constexpr auto kPlaneArguments = std::to_array<Argument>({
    {"src rank", "srcRank"},
    {"dst rank", "dstRank"},
    {"size(Byte)", "size"},
    {"notify_id", "notifyId"},
    {"transport type", "transportType", "ENUM_HCCL_TRANSPORT_TYPE"},
    {"link type", "linkType", "ENUM_HCCL_LINK_TYPE"},
    {"rdma type", "rdmaType", "ENUM_HCCL_RDMA_TYPE"},
    {"data type", "dataType", "ENUM_HCCL_DATA_TYPE"},
});
constexpr auto kOperatorArguments = std::to_array<Argument>({
    {"count", "count"},
    {"relay", "relay"},
    {"retry", "retry"},
    {"alg_type", "algType", kStrings},
    {"data_type", "dataType", "ENUM_HCCL_DATA_TYPE"},
});

/// This table maps columns of the kernel table to the keys that the same arguments have in a trace.
constexpr auto kKernelArguments = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"input_shapes", "Input Shapes"},
    {"input_types", "Input Data Types"},
    {"input_formats", "Input Formats"},
    {"output_shapes", "Output Shapes"},
    {"output_types", "Output Data Types"},
    {"output_formats", "Output Formats"},
});

struct Task {
  Span span;
  std::int64_t device = 0;
  Id stream, number, global_id, connection, type;
};

struct PlaneTask {
  Id name, type, group, plane;
  std::array<Id, kPlaneArguments.size()> arguments;
};

/// The row starts with a start and an end. `span_at` gives a length of 0 where the end is unusable, which
/// would make a kernel look fast.
bool has_duration(const Row& row) {
  if (!is_number_at(row, 0) || !is_number_at(row, 1)) return false;
  const std::optional<Span> span = span_at(row);
  return span && span->end_ns == row.integer(1);
}

class DeviceLoader {
 public:
  DeviceLoader(InputDatabase& database, SliceWriter& slices, TableWriter* tables, KernelOrderBuilder* order)
      : database_(database), slices_(slices), tables_(tables), order_(order) {}

  DeviceWork load() && {
    read_kernel_infos();
    read_plane_tasks();
    if (tables_ != nullptr) read_metrics_and_steps();
    database_.for_each_row(
        "TASK",
        {"startNs", "endNs", "deviceId", "streamId", "taskId", "globalTaskId", "connectionId", "taskType"},
        [&](const Row& row) {
          if (!has_duration(row) && is_kernel(row.integer(5))) return database_.leave_out_row("TASK");
          if (const std::optional<Span> span = span_at(row))
            add_task({*span, row.integer(2).value_or(0), row.integer(3), row.integer(4), row.integer(5),
                      id_at(row, 6), row.integer(7)});
        });
    load_operators();
    for (auto& [device, busy] : busy_) add_overlap(device, std::move(busy));
    return std::move(work_);
  }

 private:
  static constexpr int kOperatorColumns = 7;

  bool is_kernel(Id global_id) const { return global_id && kernel_infos_.contains(*global_id); }

  void read_kernel_infos() {
    std::vector<std::string_view> columns = schema_.database_columns();
    columns.emplace_back("globalTaskId");
    database_.for_each_row("COMPUTE_TASK_INFO", columns, [&](const Row& row) {
      const Id global_id = row.integer(static_cast<int>(schema_.columns.size()));
      if (!global_id) return;
      std::vector<Id> cells(schema_.columns.size());
      for (int i = 0; i < std::ssize(cells); ++i) cells[i] = row.integer(i);
      kernel_infos_.emplace(*global_id, std::move(cells));
    });
  }

  void read_plane_tasks() {
    std::vector<std::string_view> columns{"globalTaskId", "name", "taskType", "groupName", "planeId"};
    const int first_argument = static_cast<int>(columns.size());
    for (const Argument& argument : kPlaneArguments) columns.push_back(argument.column);
    database_.for_each_row("COMMUNICATION_TASK_INFO", columns, [&](const Row& row) {
      PlaneTask task{row.integer(1), row.integer(2), row.integer(3), row.integer(4)};
      for (int i = 0; i < std::ssize(task.arguments); ++i) task.arguments[i] = id_at(row, first_argument + i);
      if (const Id global_id = row.integer(0)) plane_tasks_.emplace(*global_id, task);
    });
  }

  void read_metrics_and_steps() {
    database_.for_each_row("TASK_PMU_INFO", {"globalTaskId", "name", "value"}, [&](const Row& row) {
      const Id global_id = row.integer(0);
      const std::optional<double> value = row.real(2);
      if (global_id && value) metrics_[*global_id].emplace_back(row.integer(1).value_or(-1), *value);
    });
    database_.for_each_row("STEP_TIME", {"startNs", "endNs", "id"}, [&](const Row& row) {
      if (const std::optional<Span> span = span_at(row)) steps_.emplace(span->start_ns, row.integer(2));
    });
  }

  void add_task(const Task& task) {
    work_.devices.insert(task.device);
    const auto kernel = task.global_id ? kernel_infos_.find(*task.global_id) : kernel_infos_.end();
    const auto on_plane = task.global_id ? plane_tasks_.find(*task.global_id) : plane_tasks_.end();
    const bool has_kernel = kernel != kernel_infos_.end();
    Id name = on_plane == plane_tasks_.end() ? task.type : on_plane->second.name;
    slices_.arguments().add_text("Task Type", database_.text(task.type));
    slices_.arguments().add("Stream Id", task.stream);
    slices_.arguments().add("Task Id", task.number);
    slices_.arguments().add("connection_id", task.connection);
    if (has_kernel) {
      name = kernel->second.front();
      add_kernel(task, kernel->second);
    }
    const std::int64_t stream = task.stream.value_or(0);
    const SliceRef slice = slices_.add(
        slices_.device_lane("Ascend Hardware", task.device, fmt::format("Stream {}", stream), stream),
        task.span, database_.text(name));
    if (on_plane != plane_tasks_.end()) add_plane_task(task, on_plane->second);
    if (!task.connection) return;
    device_by_connection_.try_emplace(*task.connection, task.device);
    work_.tasks.push_back({*task.connection, slice});
    if (has_kernel || database_.text(task.type) == "MEMCPY_ASYNC")
      work_.targets.push_back({*task.connection, slice});
  }

  /// Also adds the kernel's shapes to the arguments of the next slice.
  void add_kernel(const Task& task, const std::vector<Id>& info) {
    busy_[task.device].computing.push_back({task.span.start_ns, task.span.end_ns});
    std::vector<sql::Value> cells(info.size());
    for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = cell_of(schema_.columns[i], info[i]);
    for (const auto& [column, key] : kKernelArguments)
      slices_.arguments().add_text(key, sql::text_in(cells[schema_.index(column)]));
    if (tables_ == nullptr) return;
    set_times(task.span, task.device, cells);
    cells[schema_.index("stream")] = sql::value_of(task.stream);
    cells[schema_.index("task")] = sql::value_of(task.number);
    const auto& metrics = metrics_[*task.global_id];
    std::vector<std::string> values;
    values.reserve(metrics.size());
    std::vector<ExtraCell> extras;
    extras.reserve(metrics.size());
    for (const auto& [name, value] : metrics)
      extras.push_back({database_.text(name), values.emplace_back(fmt::format("{}", value))});
    tables_->add(Table::kKernel, cells, extras);
    if (order_ != nullptr) order_->add(sql::text_in(cells[schema_.index("type")]), task.span.start_ns);
  }

  sql::Value cell_of(const ColumnSchema& column, Id id) {
    if (!column.is_text()) return sql::value_of(id);
    const std::string_view text = database_.text(id);
    if (column.kind == ColumnKind::kName) return text;
    if (text == "N/A") return {};
    return text.size() > 1 && text.starts_with('"') && text.ends_with('"') ? text.substr(1, text.size() - 2)
                                                                           : text;
  }

  /// The device runs behind the host, so a kernel belongs to the last step that has begun.
  void set_times(Span span, std::int64_t device, std::vector<sql::Value>& cells) const {
    cells[schema_.index("start_ns")] = span.start_ns;
    cells[schema_.index("dur_ns")] = span.dur_ns();
    cells[schema_.index("device")] = device;
    if (const auto step = steps_.lower_bound(span.start_ns); step != steps_.end())
      cells[schema_.index("step")] = sql::value_of(step->second);
  }

  void add_plane_task(const Task& task, const PlaneTask& info) {
    for (std::size_t i = 0; i < info.arguments.size(); ++i)
      add_argument(kPlaneArguments[i], info.arguments[i]);
    slices_.arguments().add("stream id", task.stream);
    slices_.arguments().add("task id", task.number);
    const std::int64_t plane = info.plane.value_or(0);
    slices_.add(slices_.device_lane(kCommunication, task.device, fmt::format("Plane {}", plane), plane,
                                    "plane of " + group_key(info.group)),
                task.span, database_.text(info.type));
  }

  /// A group without a known name is identified by its id.
  std::string group_key(Id group) {
    const std::string_view name = database_.text(group);
    return name == "N/A" ? std::to_string(group.value_or(-1)) : std::string(name);
  }

  void add_argument(const Argument& argument, Id value) {
    if (!value || argument.names_table.empty()) return slices_.arguments().add(argument.key, value);
    if (argument.names_table == kStrings)
      return slices_.arguments().add_text(argument.key, database_.text(value));
    auto names = enumerations_.find(argument.names_table);
    if (names == enumerations_.end())
      names = enumerations_.emplace(argument.names_table, database_.names_in(argument.names_table)).first;
    const auto name = names->second.find(*value);
    if (name == names->second.end()) return slices_.arguments().add(argument.key, value);
    slices_.arguments().add_text(argument.key, name->second);
  }

  void load_operators() {
    std::vector<std::string_view> columns{"startNs", "endNs",        "opName",  "groupName",
                                          "opType",  "connectionId", "deviceId"};
    for (const Argument& argument : kOperatorArguments) columns.push_back(argument.column);
    database_.for_each_row("COMMUNICATION_OP", columns, [&](const Row& row) {
      if (!has_duration(row)) return database_.leave_out_row("COMMUNICATION_OP");
      if (const std::optional<Span> span = span_at(row)) add_operator(row, *span);
    });
  }

  void add_operator(const Row& row, Span span) {
    const Id connection = id_at(row, 5);
    const std::int64_t device = id_at(row, 6).value_or(device_of(connection));
    const std::string_view name = database_.text(row.integer(2));
    const std::string group = group_key(row.integer(3));
    slices_.arguments().add("connection_id", connection);
    for (int i = 0; i < std::ssize(kOperatorArguments); ++i)
      add_argument(kOperatorArguments[i], row.integer(kOperatorColumns + i));
    const SliceRef slice = slices_.add(
        slices_.device_lane(kCommunication, device, fmt::format("Group {} Communication", group), -1, group),
        span, name);
    if (connection) work_.targets.push_back({*connection, slice});
    busy_[device].communication.push_back({span.start_ns, span.end_ns});
    if (tables_ == nullptr) return;
    std::vector<sql::Value> cells{name, database_.text(row.integer(4)), "COMMUNICATION"};
    cells.resize(schema_.columns.size());
    set_times(span, device, cells);
    tables_->add(Table::kCommunicationKernel, cells);
  }

  std::int64_t device_of(Id connection) const {
    const auto found = connection ? device_by_connection_.find(*connection) : device_by_connection_.end();
    if (found != device_by_connection_.end()) return found->second;
    return work_.devices.empty() ? 0 : *work_.devices.begin();
  }

  void add_overlap(std::int64_t device, BusyTimes busy) {
    std::int64_t order = 0;
    for (const auto& [name, intervals] : overlap_of(std::move(busy))) {
      const std::uint32_t lane = slices_.device_lane(kOverlapProcess, device, name, order++);
      for (const Interval& interval : intervals)
        slices_.add(lane, {interval.start_ns, interval.end_ns}, name);
    }
  }

  InputDatabase& database_;
  SliceWriter& slices_;
  TableWriter* tables_;
  KernelOrderBuilder* order_;
  const TableSchema& schema_ = schema_of(Table::kKernel);
  DeviceWork work_;
  // The key of these three maps is the globalTaskId.
  std::unordered_map<std::int64_t, std::vector<Id>> kernel_infos_;  // one id for each column of the schema
  std::unordered_map<std::int64_t, PlaneTask> plane_tasks_;
  std::unordered_map<std::int64_t, std::vector<std::pair<std::int64_t, double>>> metrics_;

  std::map<std::int64_t, Id, std::greater<>> steps_;  // by start time
  std::unordered_map<std::int64_t, std::int64_t> device_by_connection_;
  std::map<std::string_view, InputDatabase::Names> enumerations_;
  std::map<std::int64_t, BusyTimes> busy_;  // by device
};

}  // namespace

DeviceWork load_device_work(InputDatabase& database, SliceWriter& slices, TableWriter* tables,
                            KernelOrderBuilder* order) {
  return DeviceLoader(database, slices, tables, order).load();
}

}  // namespace ascendtool::profile
