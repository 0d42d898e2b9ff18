// This file loads the slices of tasks and communication operators.

#include <fmt/core.h>

#include <unordered_map>

#include "profile/read/database/main_database.h"

namespace ascendtool::profile {
namespace {

using Row = InputDatabase::Row;
using Id = std::optional<std::int64_t>;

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
constexpr auto kKernelArguments = std::to_array<std::pair<KernelColumn::Place, std::string_view>>({
    {KernelColumn::kInputShapes, "Input Shapes"},
    {KernelColumn::kInputTypes, "Input Data Types"},
    {KernelColumn::kInputFormats, "Input Formats"},
    {KernelColumn::kOutputShapes, "Output Shapes"},
    {KernelColumn::kOutputTypes, "Output Data Types"},
    {KernelColumn::kOutputFormats, "Output Formats"},
});
constexpr auto kCopyArguments = std::to_array<Argument>({
    {"data size(Byte)", "size"},
    {"memcpy direction", "memcpyOperation", "ENUM_MEMCPY_OPERATION"},
});

struct Task {
  Span span;
  std::int64_t device = 0;
  Id stream, number, global_id, connection, type;
};

struct PlaneTask {
  Id type, group, plane;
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
  DeviceLoader(InputDatabase& database, SliceWriter& slices, KernelRows& kernels)
      : database_(database), slices_(slices), kernels_(kernels) {}

  DeviceWork load() && {
    read_plane_tasks();
    read_copies();
    database_.for_each_row(
        "TASK",
        {"startNs", "endNs", "deviceId", "streamId", "taskId", "globalTaskId", "connectionId", "taskType"},
        [&](const Row& row) {
          if (!has_duration(row) && kernels_.is_kernel(row.integer(5)))
            return database_.leave_out_row("TASK");
          if (const std::optional<Span> span = span_at(row))
            add_task({*span, row.integer(2).value_or(0), row.integer(3), row.integer(4), row.integer(5),
                      id_at(row, 6), row.integer(7)});
        });
    load_operators();

    return std::move(work_);
  }

 private:
  static constexpr int kOperatorColumns = 7;

  void read_plane_tasks() {
    std::vector<std::string_view> columns{"globalTaskId", "taskType", "groupName", "planeId"};
    const int first_argument = static_cast<int>(columns.size());
    for (const Argument& argument : kPlaneArguments) columns.push_back(argument.column);
    database_.for_each_row("COMMUNICATION_TASK_INFO", columns, [&](const Row& row) {
      PlaneTask task{row.integer(1), row.integer(2), row.integer(3)};
      for (int i = 0; i < std::ssize(task.arguments); ++i) task.arguments[i] = id_at(row, first_argument + i);
      if (const Id global_id = row.integer(0)) plane_tasks_.emplace(global_id, task);
    });
  }

  void read_copies() {
    database_.for_each_row("MEMCPY_INFO",
                           {"globalTaskId", kCopyArguments[0].column, kCopyArguments[1].column},
                           [&](const Row& row) {
                             if (const Id global_id = row.integer(0))
                               copies_[global_id] = {row.integer(1), row.integer(2)};
                           });
  }

  /// A task of a communication call is named by its type, as in a trace. Under the call's name, it would
  /// count as one more such call.
  void add_task(const Task& task) {
    work_.devices.insert(task.device);
    const bool has_kernel = kernels_.is_kernel(task.global_id);
    const std::string_view type = database_.text(task.type);
    slices_.arguments().add_text("Task Type", type);
    slices_.arguments().add("Stream Id", task.stream);
    slices_.arguments().add("Task Id", task.number);
    slices_.arguments().add("connection_id", task.connection);
    if (const auto copy = copies_.find(task.global_id); copy != copies_.end()) {
      for (std::size_t i = 0; i < kCopyArguments.size(); ++i)
        add_argument(kCopyArguments[i], copy->second[i]);
    }
    const std::string_view name = has_kernel ? add_kernel(task) : type;
    const std::int64_t stream = task.stream.value_or(0);
    const SliceRef slice = slices_.add(
        slices_.device_lane("Ascend Hardware", task.device, fmt::format("Stream {}", stream), stream),
        task.span, name);
    if (const auto on_plane = plane_tasks_.find(task.global_id); on_plane != plane_tasks_.end())
      add_plane_task(task, on_plane->second);
    if (!task.connection) return;
    device_by_connection_.try_emplace(*task.connection, task.device);
    work_.tasks.push_back({*task.connection, slice});
    if (has_kernel || type == "MEMCPY_ASYNC") work_.targets.push_back({*task.connection, slice});
  }

  /// Adds the kernel's shapes to the arguments of the next slice, and returns its name.
  std::string_view add_kernel(const Task& task) {
    kernels_.add({task.span, task.device, task.stream, task.number, task.global_id});
    const KernelCells cells = kernels_.cells_of(*task.global_id);
    for (const auto& [column, key] : kKernelArguments)
      slices_.arguments().add_text(key, sql::text_in(cells[column]));
    return sql::text_in(cells[KernelColumn::kName]);
  }

  void add_plane_task(const Task& task, const PlaneTask& info) {
    for (std::size_t i = 0; i < info.arguments.size(); ++i)
      add_argument(kPlaneArguments[i], info.arguments[i]);
    slices_.arguments().add("stream id", task.stream);
    slices_.arguments().add("task id", task.number);
    const std::int64_t plane = info.plane.value_or(0);
    slices_.add(slices_.device_lane(kCommunicationProcess, task.device, fmt::format("Plane {}", plane), plane,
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
        slices_.device_lane(kCommunicationProcess, device, thread_of_group(group), -1, group), span, name);
    if (connection) work_.targets.push_back({*connection, slice});
    kernels_.add({.span = span, .device = device, .call_name = row.integer(2), .call_type = row.integer(4)});
  }

  std::int64_t device_of(Id connection) const {
    const auto found = connection ? device_by_connection_.find(*connection) : device_by_connection_.end();
    if (found != device_by_connection_.end()) return found->second;
    return work_.devices.empty() ? 0 : *work_.devices.begin();
  }

  InputDatabase& database_;
  SliceWriter& slices_;
  KernelRows& kernels_;
  DeviceWork work_;
  // The key of these two maps is the globalTaskId.
  std::unordered_map<Id, PlaneTask> plane_tasks_;
  std::unordered_map<Id, std::array<Id, kCopyArguments.size()>> copies_;

  std::unordered_map<std::int64_t, std::int64_t> device_by_connection_;
  std::map<std::string_view, InputDatabase::Names> enumerations_;
};

}  // namespace

DeviceWork load_device_work(InputDatabase& database, SliceWriter& slices, KernelRows& kernels) {
  return DeviceLoader(database, slices, kernels).load();
}

}  // namespace ascendtool::profile
