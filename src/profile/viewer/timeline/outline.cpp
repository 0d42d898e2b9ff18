#include "profile/viewer/timeline/outline.h"

#include <algorithm>

#include "base/stable_sort.h"
#include "base/text/text.h"
#include "profile/store/bytes.h"
#include "profile/store/stored_rows.h"
#include "profile/viewer/store_access/listing.h"

namespace ascendtool::profile::viewer {
namespace {

using Order = std::optional<std::int64_t>;

struct ListedLane {
  Lane lane;
  std::string family;  ///< a sort key that keeps a database's planes next to their group
  Order order;
  std::string tid;
};

struct ListedProcess {
  Process process;
  Order order;
  std::vector<ListedLane> lanes;
};

using Processes = std::map<std::string, ListedProcess>;

ListedProcess& process_at(StoredRows& row, Processes& processes) {
  const auto [listed, is_new] = processes.try_emplace(row.text("pid"));
  if (is_new) {
    const std::string name = row.text("process");
    listed->second = {{listed->first, name, row.text("label"), row.integer("device")},
                      row.integer("process_order")};
  }
  return listed->second;
}

/// In a database's `Communication`, a tid is "GROUP -1" or "plane of GROUP PLANE".
std::string family_in(std::string_view tid) {
  constexpr std::string_view kPlane = "plane of ";
  if (tid.starts_with(kPlane)) tid.remove_prefix(kPlane.size());
  return contains(tid, " ") ? std::string(tid.substr(0, tid.rfind(' '))) : "";
}

void read_lanes(const std::string& file, Processes& processes) {
  for (StoredRows row(file, Table::kLane); row.next();) {
    ListedProcess& process = process_at(row, processes);
    ListedLane listed{{row.integer("lane").value_or(0), row.text("thread")},
                      "",
                      row.integer("thread_order"),
                      row.text("tid")};
    LaneStatistics& facts = listed.lane.facts;
    facts.all.count = row.integer("slices").value_or(0);
    facts.depths = row.integer("depths").value_or(0);
    if (facts.depths < 0 || facts.depths > facts.all.count) fail_damaged_store();
    facts.first_ns = row.integer("first_ns").value_or(0);
    facts.last_ns = row.integer("last_ns").value_or(0);
    const Role role = listed.lane.role = role_of_word(row.text("role"));
    if (row.integer("group_id")) listed.lane.group = row.text("group_id");
    if (role == Role::kCommunication || role == Role::kTransfer) listed.family = family_in(listed.tid);
    Role& first = process.process.role;
    if (role != Role::kOther && (first == Role::kOther || role < first))
      first = role == Role::kTransfer ? Role::kCommunication : role;
    process.lanes.push_back(std::move(listed));
  }
}

void read_counters(const std::string& file, Processes& processes) {
  for (StoredRows row(file, Table::kCounterSeries); row.next();) {
    std::string name = row.text("name");
    for (const std::string& part : {row.text("unit_id"), row.text("member")}) {
      if (!part.empty() && part != "value" && part != name) name += " " + part;
    }
    const auto real = [&](std::string_view column) {
      return sql::real_in(row.value(row.column(column))).value_or(0);
    };
    process_at(row, processes)
        .process.counters.push_back({row.integer("series").value_or(0), name, real("min"), real("max")});
  }
}

void read_totals(const std::string& file, Outline& outline) {
  StoredRows row(file, Table::kSliceTotal);
  const int lane = row.column("lane");
  const int name = row.column("name");
  const int role = row.column("role");
  for (const int count = row.column("count"); row.next();) {
    const auto number = [&](int column) { return row.integer(column).value_or(0); };
    const auto known = outline.lanes.find(number(lane));
    if (known == outline.lanes.end()) fail_damaged_store();
    Lane& own = known->second;
    own.facts.by_name[number(name)] = {
        {number(count), number(count + 1), number(count + 2), number(count + 3)}};
    if (const Role named = role_of_word(row.text(role)); named != own.role)
      own.other_roles[number(name)] = named;
  }
}

bool is_shown_before(const ListedProcess& a, const ListedProcess& b) {
  const auto place = [](const ListedProcess& listed) {
    const Process& process = listed.process;
    return std::tuple(listed.lanes.empty(), process.role != Role::kFramework, process.device, !listed.order,
                      listed.order, process.role);
  };
  return place(a) != place(b) ? place(a) < place(b) : natural_less(a.process.pid, b.process.pid);
}

bool is_lane_before(const ListedLane& a, const ListedLane& b) {
  if (a.family != b.family) return natural_less(a.family, b.family);
  if (a.order != b.order) return std::pair(!a.order, a.order) < std::pair(!b.order, b.order);
  return natural_less(a.tid, b.tid);
}

}  // namespace

const Lane& Outline::lane(std::int64_t id) const {
  const auto found = lanes.find(id);
  if (found == lanes.end()) throw NotFound(fmt::format("the rank has no lane {}", id));
  return found->second;
}

std::vector<std::int64_t> Outline::lane_ids(std::optional<Role> role) const {
  std::vector<std::int64_t> ids;
  for (const Process& process : processes) {
    std::ranges::copy_if(process.lanes, std::back_inserter(ids),
                         [&](std::int64_t id) { return !role || lanes.at(id).role == role; });
  }
  return ids;
}

Outline read_outline(const std::string& rank_file) {
  Processes by_pid;
  read_lanes(rank_file, by_pid);
  read_counters(rank_file, by_pid);

  std::vector<ListedProcess> processes;
  processes.reserve(by_pid.size());
  for (auto& [pid, listed] : by_pid) processes.push_back(std::move(listed));
  sort_stably(processes, is_shown_before);

  Outline outline;
  for (auto& [process, order, lanes] : processes) {
    sort_stably(lanes, is_lane_before);
    sort_stably(process.counters, natural_less, &Counter::name);
    for (ListedLane& listed : lanes) {
      listed.lane.process = outline.processes.size();
      process.lanes.push_back(listed.lane.id);
      outline.lanes[listed.lane.id] = std::move(listed.lane);
    }
    outline.processes.push_back(std::move(process));
  }
  read_totals(rank_file, outline);
  return outline;
}

}  // namespace ascendtool::profile::viewer
