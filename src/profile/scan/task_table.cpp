#include "profile/scan/task_table.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "base/stable_sort.h"
#include "base/text/text.h"
#include "profile/model/numbers.h"
#include "profile/model/step.h"

namespace ascendtool::profile {
namespace {

/// All three tables are read with the columns up to kSource first.
struct Cell {
  enum Place : std::uint8_t {
    kStart,
    kDuration,
    kLaunch,
    kStep,
    kDevice,
    kStream,
    kOperator,
    kModule,
    kSource,
    kName,
    kType,
    kCore,
    kInputShapes,
    kInputTypes,
    kInputFormats,
    kOutputShapes,
    kOutputTypes,
    kBlocks,
    kRowId,
    kDirection = kType,
    kBytes,
  };
};

std::vector<std::string_view> columns_with(std::initializer_list<std::string_view> own) {
  std::vector<std::string_view> columns{"start_ns", "dur_ns",   "launch_ns", "step",   "device",
                                        "stream",   "operator", "module",    "source", "name"};
  columns.insert(columns.end(), own);
  return columns;
}

std::int32_t text_id_in(std::int64_t cell) {
  return cell == Task::kUnknown ? 0 : static_cast<std::int32_t>(cell);
}
std::int32_t number_in(std::int64_t cell) {
  return cell == Task::kUnknown ? -1 : static_cast<std::int32_t>(cell);
}

}  // namespace

std::size_t TaskTable::GroupKeyHash::operator()(const GroupKey& key) const {
  constexpr std::size_t kOddFactor = 0x9e3779b97f4a7c15;
  std::size_t hash = 0;
  for (const std::int32_t part : key) hash = (hash + static_cast<std::size_t>(part)) * kOddFactor;
  return hash;
}

void TaskTable::read(const std::function<void(const Task&)>& visit) {
  read_kernels(visit);
  if (lacks_starts()) return;
  read_calls(visit);
  read_copies(visit);
}

Task TaskTable::task_of(StoredNumbers::Row row) {
  const auto dur_ns = std::clamp<std::int64_t>(row[Cell::kDuration], 0, kLongestStepNs);
  const std::int64_t start_ns = std::clamp(row[Cell::kStart], -kLargestNs, kLargestNs);
  return {.time = {start_ns, start_ns + dur_ns},
          .launch_ns = row[Cell::kLaunch],
          .step = row[Cell::kStep],
          .device = number_in(row[Cell::kDevice]),
          .stream = number_in(row[Cell::kStream]),
          .origin = {text_id_in(row[Cell::kOperator]), text_id_in(row[Cell::kModule]),
                     text_id_in(row[Cell::kSource])}};
}

const TaskTable::GpuKernel& TaskTable::gpu_kernel_of(std::int32_t name, std::int32_t type) {
  const auto [kernel, is_new] =
      gpu_kernels_.try_emplace(std::int64_t{name} << 32 | static_cast<std::uint32_t>(type));
  if (is_new && is_matrix_work(operation_of_type(file_.text(type))))
    kernel->second = {true, !is_main_gpu_kernel(file_.text(name))};
  return kernel->second;
}

void TaskTable::set_group(StoredNumbers::Row row, Task& task) {
  const auto text = [&](Cell::Place place) { return file_.text(text_id_in(row[place])); };
  GroupKey key{};
  std::ranges::transform(row.subspan(Cell::kName, key.size()), key.begin(), text_id_in);
  const bool is_on_gpu = text(Cell::kCore) == "GPU";
  const GpuKernel gpu = is_on_gpu ? gpu_kernel_of(key[0], key[1]) : GpuKernel();
  task.is_helper = gpu.is_helper;
  // A compiled model names each node, while a GPU's name tells the kernels of one operator apart.
  if (!is_on_gpu || gpu.is_matrix_work) key.front() = 0;
  const auto [place, is_new] = places_.try_emplace(key, groups_.size());
  if (is_new) {
    const auto copy = [&](Cell::Place column) { return std::string(text(column)); };
    groups_.push_back({{copy(Cell::kName), copy(Cell::kType), copy(Cell::kCore), copy(Cell::kInputShapes),
                        copy(Cell::kInputTypes), copy(Cell::kInputFormats), copy(Cell::kOutputShapes),
                        copy(Cell::kOutputTypes), std::max<std::int64_t>(row[Cell::kBlocks], 0)}});
    samples_.emplace_back();
  }
  task.group = place->second;
  if (KernelGroup& group = groups_[task.group]; gpu.is_matrix_work && !gpu.is_helper && group.calls == 0)
    group.form.name = text(Cell::kName);
}

void TaskTable::read_kernels(const std::function<void(const Task&)>& visit) {
  StoredNumbers rows(file_, Table::kKernel,
                     columns_with({"type", "core", "input_shapes", "input_types", "input_formats",
                                   "output_shapes", "output_types", "blocks", "rowid"}));
  rows.for_each([&](StoredNumbers::Row row) {
    Task task = task_of(row);
    if (row[Cell::kStart] == Task::kUnknown) {
      task.time = {next_start_ns_, next_start_ns_ + task.dur_ns()};
      next_start_ns_ = std::min(task.time.end_ns, kLargestNs);
    }
    set_group(row, task);
    KernelGroup& group = groups_[task.group];
    group.total_ns += static_cast<double>(task.dur_ns());
    // Calls 1, 2, 4, 8 and so on replace each other in turn, so that warming up does not decide.
    group.calls += task.is_helper ? 0 : 1;
    if (const auto calls = static_cast<std::uint64_t>(group.calls); std::has_single_bit(calls))
      samples_[task.group].ids[std::countr_zero(calls) % SampleRows().ids.size()] = row[Cell::kRowId];
    visit(task);
  });
}

void TaskTable::read_calls(const std::function<void(const Task&)>& visit) {
  StoredNumbers(file_, Table::kCommunicationKernel, columns_with({"type"}))
      .for_each([&](StoredNumbers::Row row) {
        if (row[Cell::kStart] == Task::kUnknown) return;
        Task task = task_of(row);
        task.kind = Task::kCall;
        const bool has_type = file_.text(text_id_in(row[Cell::kType])) != kMissingName;
        task.group = text_id_in(row[has_type ? Cell::kType : Cell::kName]);
        visit(task);
      });
}

void TaskTable::read_copies(const std::function<void(const Task&)>& visit) {
  StoredNumbers(file_, Table::kCopy, columns_with({"direction", "bytes"}))
      .for_each([&](StoredNumbers::Row row) {
        Task task = task_of(row);
        const bool crosses = contains(file_.text(text_id_in(row[Cell::kDirection])), "host");
        task.kind = crosses ? Task::kHostCopy : Task::kDeviceCopy;
        task.group = text_id_in(row[Cell::kName]);
        task.bytes = std::max<std::int64_t>(row[Cell::kBytes], 0);
        visit(task);
      });
}

void TaskTable::read_samples(std::size_t group, sql::Statement& row) {
  for (const std::int64_t id : samples_[group].ids) {
    if (id == 0 || !row.bind(id).next()) continue;
    const std::vector<ExtraCell> cells = file_.extras(row.text(KernelColumn::kCount));
    groups_[group].pipes.add(cells, row.integer(KernelColumn::kDuration).value_or(0),
                             row.integer(KernelColumn::kBlocks).value_or(0));
    groups_[group].form.is_causal = std::ranges::count(cells, kCausalCell, &ExtraCell::name) > 0;
  }
}

void TaskTable::describe_groups() {
  constexpr std::size_t kSampledGroups = 300;
  if (groups_.empty()) return;
  sql::Statement row = file_.row(Table::kKernel, 0);
  std::vector<std::size_t> order(groups_.size());
  std::iota(order.begin(), order.end(), 0);
  sort_stably(order, std::greater(), [&](std::size_t group) { return groups_[group].total_ns; });
  for (std::size_t place = 0; place < order.size(); ++place) {
    KernelGroup& group = groups_[order[place]];
    const bool may_be_causal = group.form.is_on_gpu() && contains(group.form.type, "attention");
    if (may_be_causal || (place < kSampledGroups && !group.form.is_on_gpu())) read_samples(order[place], row);
    group.cost = cost_of(group.form);
  }
}

}  // namespace ascendtool::profile
