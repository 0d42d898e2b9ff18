#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <vector>

#include "profile/scan/host_timeline.h"
#include "profile/scan/task_table.h"

// This file gives each nanosecond in which a device has no kernel and no call one cause.

namespace ascendtool::profile {

/// A launch that outlasts a kernel this long must have waited for it.
inline constexpr std::int64_t kLongKernelNs = 20'000;

enum class IdleCause : std::uint8_t {
  kCollector,
  kLoader,
  kCompile,
  kAllocator,
  kHostCopy,
  kSync,      ///< The host refills the queue, which a wait for the device has emptied.
  kOperator,  ///< An operator works on the host.
  kPython,    ///< The host is outside all operators.
  kDispatch,  ///< The host launches kernels more slowly than they run.
  kDeviceCopy,
  kPause,    ///< The next kernel was in the queue already.
  kStall,    ///< It was, but the device waits for far longer than between two kernels.
  kUnknown,  ///< The profile has no events of the host.
  kCount,
};

/// Sums times by where on the host they come from.
struct OriginTimes {
  double ns = 0;
  Interval longest;
  std::map<TaskOrigin, double> by_origin;

  void add(Interval time, TaskOrigin origin);
};

struct IdleTimes {
  std::array<OriginTimes, static_cast<std::size_t>(IdleCause::kCount)> by_cause;
  std::int64_t syncs = 0;  ///< how often the host waited until the device was idle
  std::int64_t blocked_launches =
      0;                    ///< how often it did so inside the operator that had launched the kernel
  double copied_bytes = 0;  ///< of the copies between host and device that nothing hid
  double copy_ns = 0;       ///< the whole time of those copies

  OriginTimes& operator[](IdleCause cause) { return by_cause[static_cast<std::size_t>(cause)]; }
  const OriginTimes& operator[](IdleCause cause) const { return by_cause[static_cast<std::size_t>(cause)]; }
};

class IdleClassifier {
 public:
  struct Gap {
    Interval time;
    Task previous;               ///< the last kernel
    const Task* next = nullptr;  ///< null at the end of a step
    /// Before the gap, kernels ran since this time. Earlier, the device may have waited for another rank.
    std::int64_t computing_since_ns = 0;
  };

  /// Holds the parts of a gap that go away with the launch of the next kernel.
  struct LaunchCost {
    std::int64_t dispatch_ns = 0;
    std::int64_t pause_ns = 0;
  };

  explicit IdleClassifier(HostTimeline& host) : host_(host) {}

  /// Copies and gaps must come in the order of the copies' starts and the gaps' ends.
  void add_copy(const Task& copy, std::int64_t busy_until_ns);
  LaunchCost add_gap(const Gap& gap);

  IdleTimes& times() { return times_; }

 private:
  struct Edge {
    std::int64_t ns = 0;
    std::int32_t slice = 0;
    bool is_start = false;
  };

  void add_part(Interval part);
  void note_syncs(Interval part);
  void split_by_host(Interval part);
  void add_stretch(Interval stretch);
  void add_copied(const Task& copy, Interval part);
  void add_dispatch(Interval time);

  HostTimeline& host_;
  IdleTimes times_;
  std::deque<Task> copies_;
  Gap gap_;
  bool is_long_gap_ = false;  // A copy ends a gap here, because the host has launched it.
  LaunchCost cost_;
  std::vector<HostSlice> slices_;
  std::vector<Edge> edges_;
  std::vector<const HostSlice*> open_;
  /// Without its waits for the device, the host would now be this far ahead.
  std::int64_t lost_lead_ns_ = 0;
  std::int64_t last_wait_ns_ = 0;
  TaskOrigin last_sync_;
};

}  // namespace ascendtool::profile
