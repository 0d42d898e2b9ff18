#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "profile/analysis/kernel_writer.h"
#include "profile/read/database/slice_writer.h"

namespace ascendtool::profile {

/// Says how the CSV files name a metric of the AI Core, and in which unit.
struct MetricForm {
  std::string name;
  double divisor = 1;
};

/// A database has nanoseconds and bytes, and no units in its names.
MetricForm csv_form_of_metric(std::string_view name);

/// Collects the kernels and the communication calls of a database. Their rows are written after the
/// timeline, which has their launches.
class KernelRows {
 public:
  using Id = std::optional<std::int64_t>;

  struct Run {
    Span span;
    std::int64_t device = 0;
    Id stream, number, global_id;  ///< A call has no global id.
    Id call_name, call_type;
  };

  explicit KernelRows(InputDatabase& database);

  bool is_kernel(Id global_id) const { return global_id && kernels_.contains(*global_id); }
  /// Returns the cells that all runs of a kernel have in common.
  KernelCells cells_of(std::int64_t global_id) const;

  void add(const Run& run) { runs_.push_back(run); }
  void read_metrics();
  void write(KernelWriter& writer);

 private:
  struct Metric {
    std::uint32_t form = 0;
    std::uint32_t run = 0;
    double value = 0;
  };

  /// All runs of a kernel in a graph have the same global id.
  struct Kernel {
    std::array<Id, KernelColumn::kLaunch> ids;
    std::vector<Metric> metrics;
    std::uint32_t written_runs = 0;
  };

  void deal_out_metrics(Kernel& kernel) const;
  void write_kernel(const Run& run, KernelCells& cells, KernelWriter& writer);

  InputDatabase& database_;
  std::unordered_map<std::int64_t, Kernel> kernels_;  // by global id
  std::vector<MetricForm> forms_;
  std::vector<Run> runs_;
  std::vector<std::string> values_;
  std::vector<ExtraCell> extras_;
};

}  // namespace ascendtool::profile
