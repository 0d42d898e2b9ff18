#include "profile/store/lanes.h"

#include <algorithm>

#include <map>
#include <set>
#include "base/text/text.h"

namespace ascendtool::profile {
namespace {

/// A thread that runs operators also calls the runtime, and then counts as the framework's.
Role role_by_categories(const RankWriter& file, const Lane& lane) {
  Role role = Role::kOther;
  for (const auto& [name, total] : lane.facts.by_name) {
    const Role own = role_of_category(file.text(total.category));
    if (own != Role::kOther && (role == Role::kOther || own < role)) role = own;
  }
  return role;
}

/// A GPU's process has the device as its pid, and the name of the program, as the host's process has too.
void name_gpu(Process& process) {
  if (process.device) return;
  process.device = parse_integer(process.pid);
  process.name = "GPU " + process.pid;
  process.label = kGpuLabel;
}

/// A trace has the device in the low five bits of a pid. Until early 2024 it was in the last two digits, and
/// the pid of the streams was 800 plus the device. Before that a trace had one device, and pids that do not
/// agree on any.
void find_npus(std::deque<Process>& processes, const std::vector<Role>& roles) {
  constexpr std::int64_t kOldStreams = 8;
  std::vector<std::pair<std::size_t, std::int64_t>> unplaced;
  bool is_old = false;
  for (std::size_t i = 0; i < processes.size(); ++i) {
    const Process& process = processes[i];
    const std::optional<std::int64_t> pid = parse_integer(process.pid);
    const bool is_of_device = process.label.starts_with("NPU") || roles[i] >= Role::kStream;
    if (process.device || !pid || *pid < 0 || !is_of_device) continue;
    unplaced.emplace_back(i, *pid);
    is_old = is_old || (roles[i] == Role::kStream && *pid / 100 == kOldStreams);
  }
  std::map<Role, std::set<std::int64_t>> devices;
  for (const auto& [i, pid] : unplaced)
    devices[roles[i]].insert(processes[i].device.emplace(pid % (is_old ? 100 : 32)));
  const bool is_oldest = devices[Role::kStream].size() == 1 && devices[Role::kOverlap].size() == 1 &&
                         devices[Role::kStream] != devices[Role::kOverlap];
  for (const auto& [i, pid] : unplaced) processes[i].device = is_oldest ? 0 : processes[i].device;
}

}  // namespace

void assign_roles(const RankWriter& file, std::deque<Process>& processes, std::deque<Lane>& lanes) {
  std::vector<Role> process_roles;
  process_roles.reserve(processes.size());
  for (const Process& process : processes) process_roles.push_back(role_of_names(process.name, ""));
  for (Lane& lane : lanes) {
    Process& process = processes[lane.process];
    // A program that is called Python gives that name to its GPUs too.
    const bool is_named = process_roles[lane.process] > Role::kFramework;
    lane.role = is_named ? Role::kOther : role_by_categories(file, lane);
    if (lane.role == Role::kStream) name_gpu(process);
    if (lane.role == Role::kOther) lane.role = role_of_names(process.name, lane.name);
  }
  find_npus(processes, process_roles);
}

}  // namespace ascendtool::profile
