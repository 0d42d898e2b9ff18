#include "profile/read/database/kernel_rows.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/stable_sort.h"
#include "base/text/text.h"

namespace ascendtool::profile {
namespace {

sql::Value cell_of_text(const ColumnSchema& column, std::string_view text) {
  if (column.kind == ColumnKind::kName) return text;
  if (text == kMissingName) return {};
  return text.size() > 1 && text.starts_with('"') && text.ends_with('"') ? text.substr(1, text.size() - 2)
                                                                         : text;
}

}  // namespace

MetricForm csv_form_of_metric(std::string_view name) {
  constexpr double kNsPerUs = 1000;
  if (name == "aic_total_time" || name == "total_time") return {"aicore_time(us)", kNsPerUs};
  if (name == "aiv_total_time") return {"aiv_time(us)", kNsPerUs};
  if (name.ends_with("_time")) return {fmt::format("{}(us)", name), kNsPerUs};
  if (name.ends_with("_bw") || (contains(name, "_bw_") && !name.ends_with(')')))
    return {fmt::format("{}(GB/s)", name), 1 << 30};
  if (name.ends_with("datas")) return {fmt::format("{}(KB)", name)};
  return {std::string(name)};
}

KernelRows::KernelRows(InputDatabase& database) : database_(database) {
  std::vector<std::string_view> columns = schema_of(Table::kKernel).database_columns();
  columns.resize(KernelColumn::kLaunch);
  columns.emplace_back("globalTaskId");
  database.for_each_row("COMPUTE_TASK_INFO", columns, [&](const InputDatabase::Row& row) {
    Kernel kernel;
    for (int i = 0; i < std::ssize(kernel.ids); ++i) kernel.ids[i] = row.integer(i);
    if (const Id global_id = row.integer(KernelColumn::kLaunch))
      kernels_.emplace(*global_id, std::move(kernel));
  });
}

KernelCells KernelRows::cells_of(std::int64_t global_id) const {
  const std::vector<ColumnSchema>& columns = schema_of(Table::kKernel).columns;
  const auto& ids = kernels_.at(global_id).ids;
  KernelCells cells;
  for (std::size_t i = 0; i < ids.size(); ++i)
    cells[i] =
        columns[i].is_text() ? cell_of_text(columns[i], database_.text(ids[i])) : sql::value_of(ids[i]);
  return cells;
}

void KernelRows::read_metrics() {
  std::unordered_map<Id, std::uint32_t> forms;
  database_.for_each_row(
      "TASK_PMU_INFO", {"globalTaskId", "name", "value"}, [&](const InputDatabase::Row& row) {
        const auto kernel = kernels_.find(row.integer(0).value_or(-1));
        const std::optional<double> value = row.real(2);
        if (kernel == kernels_.end() || !value) return;
        const auto [form, is_new] = forms.try_emplace(row.integer(1), forms_.size());
        if (is_new) forms_.push_back(csv_form_of_metric(database_.text(form->first)));
        kernel->second.metrics.push_back({form->second, 0, *value / forms_[form->second].divisor});
      });
}

/// The values of one metric are listed in the order of the kernel's runs.
void KernelRows::deal_out_metrics(Kernel& kernel) const {
  std::vector<std::uint32_t> counts(forms_.size());
  for (Metric& metric : kernel.metrics) metric.run = counts[metric.form]++;
  if (!std::ranges::is_sorted(kernel.metrics, {}, &Metric::run))
    sort_stably(kernel.metrics, {}, &Metric::run);
}

void KernelRows::write_kernel(const Run& run, KernelCells& cells, KernelWriter& writer) {
  Kernel& kernel = kernels_.at(*run.global_id);
  if (kernel.written_runs == 0) deal_out_metrics(kernel);
  values_.resize(forms_.size());
  extras_.clear();
  for (const Metric& metric :
       std::ranges::equal_range(kernel.metrics, kernel.written_runs++, {}, &Metric::run))
    extras_.push_back({forms_[metric.form].name, values_[metric.form] = fmt::format("{}", metric.value)});
  writer.add(cells, extras_);
}

void KernelRows::write(KernelWriter& writer) {
  sort_stably(runs_, {}, [](const Run& run) { return run.span.start_ns; });
  for (const Run& run : runs_) {
    KernelCells cells = run.global_id ? cells_of(*run.global_id)
                                      : KernelCells{database_.text(run.call_name),
                                                    database_.text(run.call_type), "COMMUNICATION"};
    // Such a kernel carries out a call, which has a row of its own.
    if (run.global_id && is_communication_core(sql::text_in(cells[KernelColumn::kCore]))) continue;
    cells[KernelColumn::kStart] = run.span.start_ns;
    cells[KernelColumn::kDuration] = run.span.dur_ns();
    cells[KernelColumn::kDevice] = run.device;
    cells[KernelColumn::kStream] = sql::value_of(run.stream);
    cells[KernelColumn::kTask] = sql::value_of(run.number);
    writer.set_wait(cells);
    run.global_id ? write_kernel(run, cells, writer) : writer.add(cells);
  }
}

}  // namespace ascendtool::profile
