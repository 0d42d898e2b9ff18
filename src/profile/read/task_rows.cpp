#include "profile/read/task_rows.h"

#include <algorithm>
#include <array>

#include "base/formats/json_cursor.h"
#include "base/text/text.h"
#include "profile/model/numbers.h"

namespace ascendtool::profile {
namespace {

/// Returns the name of a C++ function without its result, its namespaces and its arguments.
std::string type_of_gpu_kernel(std::string_view name) {
  std::string plain =
      replace_all(name.substr(name.starts_with("void ") ? 5 : 0), "(anonymous namespace)::", "");
  plain.resize(std::min(plain.size(), plain.find_first_of("<(")));
  const std::size_t scope = plain.rfind("::");
  return plain.empty() ? std::string(name) : plain.substr(scope == plain.npos ? 0 : scope + 2);
}

/// Returns the words that the NPU's profiler uses.
std::string_view direction_of_gpu_copy(std::string_view name) {
  constexpr auto kDirections =
      std::to_array<std::pair<std::string_view, std::string_view>>({{"HtoD", "host to device"},
                                                                    {"DtoH", "device to host"},
                                                                    {"DtoD", "device to device"},
                                                                    {"PtoP", "device to device"},
                                                                    {"HtoH", "host to host"}});
  const auto* const known =
      std::ranges::find_if(kDirections, [&](const auto& one) { return contains(name, one.first); });
  return known == kDirections.end() ? "" : known->second;
}

std::optional<std::int64_t> blocks_of_grid(std::string_view json) {
  std::int64_t blocks = 1;
  const std::string sizes = tensor_list_of(json);
  for (const std::string_view size : split(sizes, ';')) {
    const std::optional<std::int64_t> count = parse_integer(size);
    if (!count || __builtin_mul_overflow(blocks, *count, &blocks)) return std::nullopt;
  }
  return blocks;
}

}  // namespace

const TaskRows::KernelName& TaskRows::name_of(const DeviceTask& task) {
  const SliceItem& slice = task.slice;
  const auto [known, is_new] = names_.try_emplace(slice.name);
  if (const std::string_view name = file_.text(slice.name); is_new)
    known->second = {std::string(name),
                     is_on_gpu(task) ? type_of_gpu_kernel(name) : std::string(type_of_npu_kernel(name))};
  return known->second;
}

std::optional<std::int64_t> TaskRows::stream_of(const DeviceTask& task) const {
  const Lane& lane = timeline_.lanes()[task.lane];
  return lane.role == Role::kStream ? parse_integer(lane.tid.substr(lane.tid.rfind(' ') + 1)) : std::nullopt;
}

void TaskRows::add_copy(const DeviceTask& task) {
  arguments_.parse(file_.arguments(task.slice.arguments));
  std::string_view direction = direction_of_gpu_copy(file_.text(task.slice.name));
  for (const std::string_view key : {"memcpy direction", "operation"})
    direction = direction.empty() ? arguments_.text(key) : direction;
  std::optional<std::int64_t> bytes;
  for (const std::string_view key : {"bytes", "data size(Byte)", "size(B)"})
    bytes = bytes ? bytes : arguments_.integer(key);
  std::vector<sql::Value> cells{task.slice.name,
                                sql::text_or_null(direction),
                                sql::value_of(bytes),
                                task.slice.start_ns,
                                task.slice.dur_ns,
                                sql::value_of(task.step),
                                sql::value_of(timeline_.device_of(task.lane)),
                                sql::value_of(stream_of(task))};
  cells.resize(schema_of(Table::kCopy).columns.size());
  set_launch_cells(task.launch, cells);
  file_.add_row(Table::kCopy, cells);
}

void TaskRows::add_kernel_or_call(const DeviceTask& task) {
  const KernelName& name = name_of(task);
  KernelCells cells{name.name, name.type, {}, task.slice.start_ns, task.slice.dur_ns};
  cells[KernelColumn::kStep] = sql::value_of(task.step);
  cells[KernelColumn::kDevice] = sql::value_of(timeline_.device_of(task.lane));
  cells[KernelColumn::kStream] = sql::value_of(stream_of(task));
  set_launch_cells(task.launch, cells);
  arguments_.parse(file_.arguments(task.slice.arguments));
  is_on_gpu(task) ? add_gpu_task(task, cells) : add_npu_task(task, cells);
}

void TaskRows::add_npu_task(const DeviceTask& task, KernelCells& cells) {
  const std::string_view name = sql::text_in(cells[KernelColumn::kName]);
  const std::string_view core = arguments_.text("Task Type");
  if (task.event == DeviceEvent::kCollective) {
    cells[KernelColumn::kType] = contains(name, "__") ? name.substr(0, name.find("__") + 1) : name;
    cells[KernelColumn::kCore] = "COMMUNICATION";
  } else if (core.empty() || is_kernel_task_type(core)) {
    cells[KernelColumn::kCore] = sql::text_or_null(core);
    cells[KernelColumn::kTask] = sql::value_of(arguments_.integer("Task Id"));
  } else {
    return;
  }
  write(cells);
}

/// The operator that launched a GPU's kernel says more than its name, which many operators share.
void TaskRows::add_gpu_task(const DeviceTask& task, KernelCells& cells) {
  std::string type(file_.text(task.launch.inner_operator));
  cells[KernelColumn::kCore] = "GPU";
  cells[KernelColumn::kBlocks] = sql::value_of(blocks_of_grid(arguments_.json("grid")));
  if (task.event == DeviceEvent::kCollective) {
    const std::string& call = nccl_.add(task, arguments_).key.name;
    type = call.substr(0, call.find("__"));
    cells[KernelColumn::kCore] = "COMMUNICATION";
  }
  if (!type.empty()) cells[KernelColumn::kType] = type;
  read_inputs(task.launch);
  cells[KernelColumn::kInputShapes] = sql::text_or_null(inputs_.input_shapes);
  cells[KernelColumn::kInputTypes] = sql::text_or_null(inputs_.input_types);
  cells[KernelColumn::kOutputShapes] = sql::text_or_null(inputs_.output_shapes);
  const ExtraCell causal{kCausalCell, "1"};
  write(cells, std::span(&causal, inputs_.is_causal ? 1 : 0));
}

void TaskRows::read_inputs(const Launch& launch) {
  if (std::exchange(input_arguments_, launch.inner_arguments) == launch.inner_arguments) return;
  arguments_.parse(file_.arguments(launch.inner_arguments));
  inputs_ = read_operator_arguments(file_.text(launch.inner_operator), arguments_);
}

void TaskRows::write(KernelCells& cells, std::span<const ExtraCell> extras) {
  kernels_.set_wait(cells);
  kernels_.add_joined(cells, extras);
}

}  // namespace ascendtool::profile
