#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "profile/analysis/device_tasks.h"
#include "profile/store/sorter.h"

namespace ascendtool::profile {

/// Finds the task of the timeline that a row of a kernel table describes. It keeps a large number of tasks
/// on disk.
class TaskIndex {
 public:
  struct Task {
    std::int64_t start_ns = 0;
    std::int64_t dur_ns = 0;
    std::optional<std::int64_t> step;
    Launch launch;
  };

  explicit TaskIndex(const SortOptions& sorting);

  /// Tasks must come in the order of their starts, and before the first call of `find`.
  void add(const DeviceTask& task);
  /// Returns the task whose times are closest, if they differ only by the table's rounding.
  std::optional<Task> find(std::int64_t start_ns, std::int64_t dur_ns);

 private:
  static constexpr std::size_t kPageTasks = 128;

  const Task& task_at(std::size_t index);

  std::string folder_;
  std::size_t max_recent_;
  std::vector<std::int64_t> page_starts_ns_;
  std::optional<SpillFile> file_;
  std::size_t spilled_ = 0;
  std::vector<Task> recent_;  // those behind the spilled ones
  std::vector<Task> page_;
  std::size_t page_number_ = 0;
};

}  // namespace ascendtool::profile
