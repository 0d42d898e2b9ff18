#include "profile/viewer/tables/slice_tables.h"

#include <unordered_map>

#include "profile/viewer/tables/totals.h"
#include "profile/viewer/timeline/self_time.h"

namespace ascendtool::profile::viewer {
namespace {

struct NameTotal {
  SliceTotal wall;
  std::int64_t self_ns = 0;
};

ResultTable empty_slices_table() {
  return ResultTable({"name", "start_ns", "dur_ns", "entry", "process", "thread", "_lane", "_depth"});
}

void add_slices(std::int64_t entry_id, const Timeline& timeline, const std::vector<PlacedSlice>& slices,
                ResultTable& table) {
  for (const auto& [row, item] : slices) {
    const Lane& lane = timeline.outline().lane(row.series);
    table.add(timeline.name_of(item), item.start_ns, item.dur_ns, entry_id,
              timeline.outline().processes[lane.process].name, lane.name, row.series, row.depth);
  }
}

std::unordered_map<std::uint32_t, SliceTotal> totals_within(const Timeline& timeline, const Lane& lane,
                                                            Range time_ns) {
  if (time_ns.holds(lane.facts.first_ns) && time_ns.holds(lane.facts.last_ns))
    return {lane.facts.by_name.begin(), lane.facts.by_name.end()};
  std::unordered_map<std::uint32_t, SliceTotal> totals;
  timeline.for_each_slice(lane.id, time_ns, [&](const PlacedSlice& slice) {
    totals[static_cast<std::uint32_t>(slice.item.name)].add(slice.item.dur_ns);
  });
  return totals;
}

/// The profiler's own lanes may have free time before the first task and after the last, which a database
/// lacks. It counts in neither.
Range busy_part_of(Range time_ns, const Timeline& timeline, const Process& overlap) {
  Range busy{Range().last, Range().first};
  for (const std::int64_t id : overlap.lanes) {
    const Lane& lane = timeline.outline().lane(id);
    if (lane.facts.by_name.size() > 1 || !lane.has_name(timeline.text_id(kFreeSlice)))
      busy = busy.joined({lane.facts.first_ns, lane.facts.last_ns});
  }
  return {std::max(time_ns.first, busy.first), std::min(time_ns.last, busy.last)};
}

}  // namespace

ResultTable slice_totals(std::span<const Scope> scopes) {
  std::map<std::string, NameTotal, std::less<>> by_name;
  for (const Scope& scope : scopes) {
    std::unordered_map<std::int64_t, NameTotal> by_text;
    for (const std::int64_t lane : scope.lanes) {
      for_each_self_time(*scope.timeline, lane, scope.time_ns,
                         [&](const PlacedSlice& slice, std::int64_t self_ns) {
                           NameTotal& total = by_text[slice.item.name];
                           total.wall.add(slice.item.dur_ns);
                           total.self_ns = add_clamped(total.self_ns, self_ns);
                         });
    }
    for (const auto& [text, own] : by_text) {
      NameTotal& total = by_name[std::string(scope.timeline->blocks().text(text))];
      add_total(own.wall, total.wall);
      total.self_ns = add_clamped(total.self_ns, own.self_ns);
    }
  }
  ResultTable table({"name", "total_ns", "self_ns", "average_ns", "max_ns", "min_ns", "count"});
  NameTotal all;
  for (const auto& [name, total] : by_name) {
    const SliceTotal& wall = total.wall;
    table.add(name, wall.total_ns, total.self_ns, average_ns(wall), wall.max_ns, wall.min_ns, wall.count);
    add_total(wall, all.wall);
    all.self_ns = add_clamped(all.self_ns, total.self_ns);
  }
  if (!by_name.empty())
    table.totals = {{},
                    all.wall.total_ns,
                    all.self_ns,
                    average_ns(all.wall),
                    all.wall.max_ns,
                    all.wall.min_ns,
                    all.wall.count};
  return table.sorted({1, true});
}

ResultTable slices_table(std::span<const Scope> scopes, const std::optional<std::string>& name,
                         std::size_t max_rows) {
  ResultTable table = empty_slices_table();
  for (auto scope = scopes.begin(); scope != scopes.end() && !table.is_cut;) {
    const Scope& first = *scope;
    const Timeline& timeline = *first.timeline;
    const std::optional<std::int64_t> text = name ? timeline.text_id(*name) : std::nullopt;
    std::vector<PlacedSlice> slices;
    for (; scope != scopes.end() && scope->entry_id == first.entry_id; ++scope) {
      for (const std::int64_t lane : scope->lanes) {
        if (name && !timeline.outline().lane(lane).has_name(text)) continue;
        timeline.for_each_slice(lane, scope->time_ns, [&](const PlacedSlice& slice) {
          if (!name || slice.item.name == text) slices.push_back(slice);
        });
      }
    }
    sort_outermost_first(slices);
    table.is_cut = table.rows() + slices.size() > max_rows;
    if (table.is_cut) slices.resize(max_rows - table.rows());
    add_slices(first.entry_id, timeline, slices, table);
  }
  return table;
}

ResultTable hits_table(std::int64_t entry_id, const Timeline& timeline, const Hits& hits) {
  ResultTable table = empty_slices_table();
  add_slices(entry_id, timeline, hits.in_order(), table);
  return table;
}

ResultTable role_summary(const Timeline& timeline, Role role, Range time_ns) {
  std::map<std::string_view, SliceTotal> by_name;
  SliceTotal all;
  for (const auto& [id, lane] : timeline.outline().lanes) {
    if (lane.role != role && (role != Role::kRuntime || lane.other_roles.empty())) continue;
    for (const auto& [text, total] : totals_within(timeline, lane, time_ns)) {
      if (lane.role_of(text) != role) continue;
      add_total(total, by_name[timeline.blocks().text(text)]);
      add_total(total, all);
    }
  }
  ResultTable table({"name", "share", "total_ns", "count", "average_ns", "min_ns", "max_ns"});
  for (const auto& [name, total] : by_name)
    table.add(name, ratio_of(total.total_ns, all.total_ns), total.total_ns, total.count, average_ns(total),
              total.min_ns, total.max_ns);
  if (!by_name.empty())
    table.totals = {{}, {}, all.total_ns, all.count, average_ns(all), all.min_ns, all.max_ns};
  return table.sorted({2, true});
}

ResultTable overall_times(const Timeline& timeline, Range wanted_ns) {
  constexpr auto kParts = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{kComputingSlice, "computing"}, {kExposedSlice, "exposed"}, {kFreeSlice, "free"}});
  ResultTable table({"device", "part", "total_ns", "share"});
  for (const Process& process : timeline.outline().processes) {
    if (process.role != Role::kOverlap) continue;
    const Range time_ns = busy_part_of(wanted_ns, timeline, process);
    std::map<std::string_view, std::int64_t> by_name;
    for (const std::int64_t lane : process.lanes) {
      if (time_ns.first > time_ns.last) break;
      timeline.for_each_slice(lane, time_ns, [&](const PlacedSlice& slice) {
        std::int64_t& sum = by_name[timeline.name_of(slice.item)];
        sum = add_clamped(
            sum, std::min(slice.item.last_ns(), time_ns.last) - std::max(slice.item.start_ns, time_ns.first));
      });
    }
    std::int64_t all_ns = 0;
    for (const auto& [name, word] : kParts) all_ns = add_clamped(all_ns, by_name[name]);
    for (const auto& [name, word] : kParts)
      table.add(process.device, word, by_name[name], ratio_of(by_name[name], all_ns));
    table.add(process.device, "end_to_end", all_ns, ratio_of(all_ns, all_ns));
  }
  return table;
}

}  // namespace ascendtool::profile::viewer
