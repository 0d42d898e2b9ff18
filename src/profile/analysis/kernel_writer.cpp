#include "profile/analysis/kernel_writer.h"

#include "profile/model/numbers.h"

namespace ascendtool::profile {

using sql::integer_in;
using sql::text_in;

void set_launch_cells(const Launch& launch, std::span<sql::Value> cells) {
  const auto text = [](Launch::TextId id) { return id == 0 ? sql::Value() : std::int64_t{id}; };
  const std::array<sql::Value, 5> values{
      text(launch.call), launch.call_ns == Launch::kNoTime ? sql::Value() : launch.call_ns,
      text(launch.outer_operator), text(launch.module), text(launch.source)};
  std::ranges::copy(values, cells.last(values.size()).begin());
}

void KernelWriter::add(std::span<sql::Value> cells, std::span<const ExtraCell> extras) {
  const std::optional<std::int64_t> start_ns = integer_in(cells[KernelColumn::kStart]);
  const std::optional<TaskIndex::Task> task =
      start_ns ? tasks_.find(*start_ns, integer_in(cells[KernelColumn::kDuration]).value_or(0))
               : std::nullopt;
  set_launch_cells(task ? task->launch : Launch(), cells);
  if (task && !integer_in(cells[KernelColumn::kStep])) cells[KernelColumn::kStep] = sql::value_of(task->step);
  add_joined(cells, extras);
}

void KernelWriter::add_joined(std::span<sql::Value> cells, std::span<const ExtraCell> extras) {
  if (is_kernel_of_collective(text_in(cells[KernelColumn::kName]))) return;
  const bool is_call = is_communication_core(text_in(cells[KernelColumn::kCore]));
  add_busy_time(cells, is_call);
  if (!writes_rows_) return;
  if (const std::optional<std::int64_t> device = integer_in(cells[KernelColumn::kDevice]))
    devices_.insert(*device);
  if (is_call) return file_.add_row(Table::kCommunicationKernel, cells, extras);
  sql::Value& type = cells[KernelColumn::kType];
  if (text_in(type) == kMissingName) {
    type = cells[KernelColumn::kName];
  } else {
    has_types_ = true;
  }
  totals_.add(text_in(type), 1, integer_in(cells[KernelColumn::kDuration]).value_or(0));
  file_.add_row(Table::kKernel, cells, extras);
}

void KernelWriter::add_busy_time(std::span<const sql::Value> cells, bool is_call) {
  const std::optional<std::int64_t> start_ns = integer_in(cells[KernelColumn::kStart]);
  if (!start_ns) return;
  const std::string_view name = text_in(cells[KernelColumn::kName]);
  BusyTime::Kind kind = BusyTime::kKernel;
  if (is_call) {
    // NCCL has one kernel for sends and for an all-to-all, so only the type tells them apart.
    const std::string_view type = text_in(cells[KernelColumn::kType]);
    kind = has_receiving_name(type == kMissingName ? name : type) ? BusyTime::kReceive : BusyTime::kCall;
  } else if (is_expert_exchange(name) || is_expert_exchange(text_in(cells[KernelColumn::kType]))) {
    kind = BusyTime::kExchange;
  }
  overlap_.add({{*start_ns, add_clamped(*start_ns, integer_in(cells[KernelColumn::kDuration]).value_or(0))},
                integer_in(cells[KernelColumn::kStep]),
                integer_in(cells[KernelColumn::kDevice]),
                kind});
}

void KernelWriter::set_wait(std::span<sql::Value> cells) {
  if (is_kernel_of_collective(text_in(cells[KernelColumn::kName]))) return;
  const std::int64_t start_ns = integer_in(cells[KernelColumn::kStart]).value_or(0);
  std::int64_t& last_end_ns =
      last_ends_ns_.try_emplace(integer_in(cells[KernelColumn::kDevice]), start_ns).first->second;
  cells[KernelColumn::kWait] = std::max<std::int64_t>(start_ns - last_end_ns, 0);
  last_end_ns = start_ns + integer_in(cells[KernelColumn::kDuration]).value_or(0);
}

void KernelWriter::describe(RankCapture& capture) {
  capture.kernels = totals_.sorted();
  capture.has_kernel_types = has_types_;
  if (capture.devices.empty()) capture.devices.assign(devices_.begin(), devices_.end());
}

}  // namespace ascendtool::profile
