#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "profile/analysis/kernel_writer.h"
#include "profile/read/nccl_calls.h"
#include "profile/read/operator_arguments.h"

namespace ascendtool::profile {

/// Makes the rows of tables from the tasks of a timeline.
class TaskRows {
 public:
  TaskRows(TimelineWriter& timeline, KernelWriter& kernels, std::vector<Call>& calls)
      : timeline_(timeline), kernels_(kernels), nccl_(timeline, calls) {}

  void add_copy(const DeviceTask& task);
  /// This serves a capture without a kernel table. Tasks must come in the order of their starts.
  void add_kernel_or_call(const DeviceTask& task);

 private:
  struct KernelName {
    std::string name;
    std::string type;  ///< what the name alone shows
  };

  bool is_on_gpu(const DeviceTask& task) const {
    return timeline_.processes()[timeline_.lanes()[task.lane].process].label == kGpuLabel;
  }
  const KernelName& name_of(const DeviceTask& task);
  std::optional<std::int64_t> stream_of(const DeviceTask& task) const;
  void add_npu_task(const DeviceTask& task, KernelCells& cells);
  void add_gpu_task(const DeviceTask& task, KernelCells& cells);
  void read_inputs(const Launch& launch);
  void write(KernelCells& cells, std::span<const ExtraCell> extras = {});

  TimelineWriter& timeline_;
  RankWriter& file_ = timeline_.file();
  KernelWriter& kernels_;
  NcclCalls nccl_;
  SliceArguments arguments_;
  std::unordered_map<std::int64_t, KernelName> names_;
  // The inputs are those of the operator whose arguments have this number.
  std::int64_t input_arguments_ = 0;
  OperatorArguments inputs_;
};

}  // namespace ascendtool::profile
