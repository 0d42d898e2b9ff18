#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>

#include "profile/model/roles.h"
#include "profile/store/lane_writer.h"
#include "profile/store/rank_writer.h"

namespace ascendtool::profile {

struct Process {
  std::string pid;
  std::string name;   ///< the pid, until an event gives a name
  std::string label;  ///< such as "CPU", "NPU" or "GPU"
  std::optional<std::int64_t> order;
  std::optional<std::int64_t> device;
};

struct Lane {
  std::uint32_t process = 0;
  std::string tid;
  std::string name;
  std::optional<std::int64_t> order;
  // The next two are set when the slices are written.
  LaneStatistics facts;
  Role role = Role::kOther;
  /// The import has added this lane to a trace. It does not count in the summary, which describes the input.
  bool is_added = false;
};

/// Gives each lane its role, and each process of a device its device. `file` has the texts of the slices.
void assign_roles(const RankWriter& file, std::deque<Process>& processes, std::deque<Lane>& lanes);

}  // namespace ascendtool::profile
