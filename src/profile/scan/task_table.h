#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <unordered_map>
#include <vector>

#include "profile/analysis/overlap.h"
#include "profile/cost/kernel_group.h"
#include "profile/store/rank_reader.h"
#include "profile/store/stored_rows.h"

namespace ascendtool::profile {

/// Says where on the host a task comes from. The members are ids of texts, and 0 is unknown.
struct TaskOrigin {
  std::int32_t framework_operator = 0;
  std::int32_t module = 0;
  std::int32_t source = 0;

  auto operator<=>(const TaskOrigin&) const = default;
};

struct Task {
  enum Kind : std::uint8_t { kKernel, kCall, kHostCopy, kDeviceCopy };
  static constexpr std::int64_t kUnknown = StoredNumbers::kNull;

  Interval time;
  std::int64_t launch_ns = kUnknown;
  std::int64_t step = kUnknown;
  std::int64_t bytes = 0;  ///< only for a copy
  /// For a kernel, this is the place of its group. For any other task it is the id of its type or name.
  std::int32_t group = 0;
  std::int32_t device = -1;
  std::int32_t stream = -1;
  TaskOrigin origin;
  Kind kind = kKernel;
  bool is_helper = false;  ///< Such a kernel adds its time to a group, but no call.

  std::int64_t dur_ns() const { return time.end_ns - time.start_ns; }
  bool operator<(const Task& other) const {
    return std::tie(time.start_ns, kind, stream, group) <
           std::tie(other.time.start_ns, other.kind, other.stream, other.group);
  }
};

/// Reads the kernels, calls and copies of a rank's file, and gives each kernel a group. Throws an
/// Error if the file is damaged.
class TaskTable {
 public:
  explicit TaskTable(RankReader& file) : file_(file) {}

  /// Visits all tasks, table by table.
  void read(const std::function<void(const Task&)>& visit);
  /// Gives the groups their costs and metrics. Call this after `read`.
  void describe_groups();

  std::vector<KernelGroup>& groups() { return groups_; }

  /// Returns whether some kernel had no start. Such kernels are laid end to end.
  bool lacks_starts() const { return next_start_ns_ != 0; }

 private:
  using GroupKey = std::array<std::int32_t, 8>;

  struct GroupKeyHash {
    std::size_t operator()(const GroupKey& key) const;
  };

  struct GpuKernel {
    bool is_matrix_work = false;
    bool is_helper = false;
  };

  /// The metrics of a few calls stand for all, because they are slow to read.
  struct SampleRows {
    std::array<std::int64_t, 4> ids{};
  };

  void read_kernels(const std::function<void(const Task&)>& visit);
  void read_calls(const std::function<void(const Task&)>& visit);
  void read_copies(const std::function<void(const Task&)>& visit);
  Task task_of(StoredNumbers::Row row);
  void set_group(StoredNumbers::Row row, Task& task);
  const GpuKernel& gpu_kernel_of(std::int32_t name, std::int32_t type);
  void read_samples(std::size_t group, sql::Statement& row);

  RankReader& file_;
  std::vector<KernelGroup> groups_;
  std::vector<SampleRows> samples_;
  std::unordered_map<GroupKey, std::int32_t, GroupKeyHash> places_;
  std::unordered_map<std::int64_t, GpuKernel> gpu_kernels_;  // by the ids of name and type
  std::int64_t next_start_ns_ = 0;
};

}  // namespace ascendtool::profile
