#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "profile/model/roles.h"
#include "profile/store/sorter.h"

// This file splits a device's time into computing, communication and free time, as the profiler's Overlap
// Analysis does.

namespace ascendtool::profile {

struct Interval {
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;

  auto operator<=>(const Interval&) const = default;
};

/// Holds the time of one kernel or one communication call.
struct BusyTime {
  enum Kind : std::uint8_t {
    kKernel,
    kExchange,  ///< a kernel that exchanges tokens between experts
    kCall,
    kReceive,  ///< a call that waits for one other rank
  };

  Interval time;
  std::optional<std::int64_t> step;
  std::optional<std::int32_t> device;
  Kind kind = kKernel;

  bool operator<(const BusyTime& other) const {
    return std::tie(time, step, device, kind) < std::tie(other.time, other.step, other.device, other.kind);
  }
};

/// Sums a device's time from the first task of a step to the first task of the next.
struct DeviceStep {
  std::optional<std::int64_t> number;  ///< none for the tasks before and after the steps
  std::int64_t first_ns = 0;
  std::int64_t last_ns = 0;                    ///< when the device became idle for the last time
  std::optional<std::int64_t> idle_before_ns;  ///< none if no task came before
  std::int64_t computing_ns = 0;
  std::int64_t communication_ns = 0;
  std::int64_t exposed_ns = 0;
  std::int64_t exchange_ns = 0;  ///< the part of the computing time in which no other kernel ran
  std::int64_t receive_ns = 0;
};

/// The steps of each device are in order, and there is at least one.
using DeviceSteps = std::map<std::optional<std::int64_t>, std::vector<DeviceStep>>;

/// Returns one step without a number that covers all these.
DeviceStep whole_of(const std::vector<DeviceStep>& steps);
/// Returns null if the step has no task.
const DeviceStep* find_step(const std::vector<DeviceStep>& steps, std::int64_t number);

inline constexpr std::array kOverlapLanes{kComputingSlice, kCommunicationSlice, kExposedSlice, kFreeSlice};

/// Takes the busy times of any number of devices in any order, in bounded memory.
class Overlap {
 public:
  /// `lane` indexes kOverlapLanes. The intervals of one lane come in order, and do not touch.
  using Visit = std::function<void(std::optional<std::int64_t> device, std::size_t lane, Interval)>;

  explicit Overlap(const SortOptions& sorting) : times_({sorting.folder, sorting.max_records / 4 + 1}) {}

  void add(const BusyTime& busy);
  DeviceSteps finish(const Visit& visit);

 private:
  Sorter<BusyTime> times_;
  std::optional<std::int64_t> last_start_in_step_ns_;
};

}  // namespace ascendtool::profile
