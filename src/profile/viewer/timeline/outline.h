#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "profile/model/roles.h"
#include "profile/store/lane_writer.h"

namespace ascendtool::profile::viewer {

struct Lane {
  std::int64_t id = 0;
  std::string name;
  std::size_t process = 0;  ///< an index into `Outline::processes`
  LaneStatistics facts;
  std::optional<std::string> group;  ///< the G of a lane named `Group G Communication`

  Role role = Role::kOther;
  std::unordered_map<std::uint32_t, Role>
      other_roles;  ///< by name, for the slices that differ from their lane

  Role role_of(std::uint32_t name_id) const {
    return other_roles.contains(name_id) ? other_roles.at(name_id) : role;
  }
  bool has_name(std::optional<std::int64_t> text) const {
    return text && facts.by_name.contains(static_cast<std::uint32_t>(*text));
  }
};

struct Counter {
  std::int64_t series = 0;
  std::string name;
  double min = 0;
  double max = 0;
};

struct Process {
  std::string pid;
  std::string name;
  std::string label;
  std::optional<std::int64_t> device;  ///< none for a process on the host
  Role role = Role::kOther;            ///< the first among the roles of its lanes
  std::vector<std::int64_t> lanes;
  std::vector<Counter> counters;
};

/// Holds the processes and lanes of a rank, in display order.
struct Outline {
  std::vector<Process> processes;
  std::map<std::int64_t, Lane> lanes;

  /// Throws NotFound for an unknown id.
  const Lane& lane(std::int64_t id) const;
  const Process& process_of(std::int64_t lane_id) const { return processes[lane(lane_id).process]; }
  /// Returns all lanes, or those with one role.
  std::vector<std::int64_t> lane_ids(std::optional<Role> role = std::nullopt) const;
};

Outline read_outline(const std::string& rank_file);

}  // namespace ascendtool::profile::viewer
