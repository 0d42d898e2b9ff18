#include "profile/store/timeline_writer.h"

#include <fmt/core.h>

#include "profile/model/numbers.h"

namespace ascendtool::profile {

std::uint32_t TimelineWriter::process_id(std::string_view pid) {
  const std::uint32_t id = process_keys_.add(pid);
  if (id == processes_.size()) processes_.push_back({std::string(pid), std::string(pid)});
  return id;
}

std::uint32_t TimelineWriter::lane_id(std::uint32_t process, std::string_view tid) {
  const std::uint32_t id = lane_keys_.add(fmt::format("{} {}", process, tid));
  if (id == lanes_.size()) lanes_.push_back({process, std::string(tid), std::string(tid)});
  return id;
}

std::uint32_t TimelineWriter::counter_id(std::uint32_t process, std::string_view name,
                                         std::string_view unit_id, std::string_view member) {
  const std::uint32_t id = counter_keys_.add(
      fmt::format("{} {} {} {}{}{}", process, name.size(), unit_id.size(), name, unit_id, member));
  if (id == counters_.size())
    counters_.push_back({process, std::string(name), std::string(unit_id), std::string(member)});
  return id;
}

void TimelineWriter::Extent::cover(std::int64_t from_ns, std::int64_t to_ns) {
  last_ns = first_ns ? std::max(last_ns, to_ns) : to_ns;
  first_ns = std::min(first_ns.value_or(from_ns), from_ns);
}

void TimelineWriter::write_slices() {
  while (!slices_.empty() || !flow_points_.empty()) {
    const bool is_slice_next =
        flow_points_.empty() || (!slices_.empty() && slices_.front().lane <= flow_points_.front().lane);
    write_lane(is_slice_next ? slices_.front().lane : flow_points_.front().lane);
  }
}

/// Goes through the lane's slices and flow points together, in time order.
void TimelineWriter::write_lane(std::uint32_t lane) {
  LaneWriter writer(file_, lane);
  std::vector<FlowPoint> early_ends;  // An end that lies on no slice belongs to the next slice.
  const auto place_points_before = [&](std::int64_t limit_ns) {
    while (!flow_points_.empty() && flow_points_.front().lane == lane &&
           flow_points_.front().ts_ns < limit_ns) {
      const FlowPoint point = flow_points_.pop_front();
      const std::optional<FlowEnd> place = writer.slice_at(point);
      if (!place && point.is_end) {
        early_ends.push_back(point);
      } else {
        flows_.add(point, place);
      }
    }
  };
  while (!slices_.empty() && slices_.front().lane == lane) {
    place_points_before(slices_.front().start_ns);
    const Slice slice = slices_.pop_front();
    FlowEnd place = writer.add({slice.start_ns, slice.dur_ns, slice.name, slice.category, slice.arguments});
    for (const FlowPoint& point : early_ends) {
      place.ts_ns = point.ts_ns;
      flows_.add(point, place);
    }
    early_ends.clear();
  }
  place_points_before(std::numeric_limits<std::int64_t>::max());
  for (const FlowPoint& point : early_ends) flows_.add(point, std::nullopt);
  lanes_[lane].facts = writer.finish();
}

void TimelineWriter::write_samples() {
  while (!samples_.empty()) {
    const std::uint32_t id = samples_.front().counter;
    Counter& counter = counters_[id];
    counter.min = counter.max = samples_.front().value;
    RowWriter<SampleItem> row(file_, {id});
    for (; !samples_.empty() && samples_.front().counter == id; ++counter.samples) {
      const Sample sample = samples_.pop_front();
      row.add({sample.ts_ns, sample.value});
      extent_.cover(sample.ts_ns, sample.ts_ns);
      counter.min = std::min(counter.min, sample.value);
      counter.max = std::max(counter.max, sample.value);
    }
    row.finish();
  }
}

void TimelineWriter::list_lane(std::size_t id) {
  const Lane& lane = lanes_[id];
  const Process& process = processes_[lane.process];
  const LaneStatistics& facts = lane.facts;
  const std::string_view group = lane.role == Role::kCommunication ? group_of_thread(lane.name) : "";
  file_.add_cells(Table::kLane, id, process.name, process.pid, sql::text_or_null(process.label),
                  process.order, process.device, lane.name, lane.tid, lane.order, facts.depths,
                  facts.all.count, facts.first_ns, facts.last_ns, word_for(lane.role),
                  sql::text_or_null(group));
  for (const auto& [text, total] : std::map(facts.by_name.begin(), facts.by_name.end())) {
    file_.add_cells(Table::kSliceTotal, id, text, total.count, total.total_ns, total.min_ns, total.max_ns,
                    word_for(role_of_slice(lane.role, file_.text(total.category))));
  }
}

void TimelineWriter::list_counters(TimelineSummary& summary) {
  for (std::size_t id = 0; id < counters_.size(); ++id) {
    const Counter& counter = counters_[id];
    if (counter.samples == 0) continue;
    const Process& process = processes_[counter.process];
    file_.add_cells(Table::kCounterSeries, id, process.name, process.pid, sql::text_or_null(process.label),
                    process.order, process.device, counter.name, sql::text_or_null(counter.unit_id),
                    counter.member, counter.samples, counter.min, counter.max);
    ++summary.counters;
    summary.counter_samples += counter.samples;
  }
}

void TimelineWriter::write_events(Workers& workers) {
  const std::array<std::function<void()>, 3> sorts{[&] { slices_.finish(); }, [&] { flow_points_.finish(); },
                                                   [&] { samples_.finish(); }};
  workers.for_each(sorts.size(), [&](std::size_t task) { sorts[task](); });
  workers.for_each(2, [&](std::size_t task) {
    if (task == 0) {
      write_slices();
      flow_counts_ = flows_.write(file_);
    } else {
      write_samples();
    }
  });
  assign_roles(file_, processes_, lanes_);
  file_.flush();
}

std::vector<RowKey> TimelineWriter::rows_where(const std::function<bool(const Lane&)>& is_wanted) const {
  std::vector<RowKey> rows;
  for (std::int64_t id = 0; id < std::ssize(lanes_); ++id) {
    if (!is_wanted(lanes_[id])) continue;
    for (std::int64_t depth = 0; depth < lanes_[id].facts.depths; ++depth) rows.push_back({id, depth});
  }
  return rows;
}

bool TimelineWriter::has_lane_with(Role role) const {
  return std::ranges::any_of(lanes_,
                             [&](const Lane& lane) { return lane.role == role && lane.facts.all.count > 0; });
}

LaneWriter& TimelineWriter::add_lane(std::string_view process_name, std::optional<std::int64_t> device,
                                     Lane lane) {
  Process process{fmt::format("{} {}", process_name, device.value_or(0)), std::string(process_name), "NPU",
                  std::nullopt, device};
  for (const Lane& other : lanes_) {
    const Process& owner = processes_[other.process];
    if (owner.device != device || other.role < Role::kStream) continue;
    if (other.role == Role::kStream) process.label = owner.label;
    if (owner.order) process.order = std::max(process.order, std::optional(add_clamped(*owner.order, 2)));
  }
  const std::size_t known = processes_.size();
  lane.process = process_id(process.pid);
  if (lane.process == known) processes_.back() = std::move(process);
  const std::uint32_t id = lane_id(lane.process, lane.tid);
  lanes_[id] = std::move(lane);
  return added_lanes_.try_emplace(id, file_, id).first->second;
}

std::optional<TimelineSummary> TimelineWriter::finish() {
  for (auto& [id, writer] : added_lanes_) lanes_[id].facts = writer.finish();
  file_.flush();
  TimelineSummary summary{.loose_flow_ends = flows_.loose_ends()};
  for (std::size_t id = 0; id < lanes_.size(); ++id) {
    const Lane& lane = lanes_[id];
    if (lane.facts.all.count == 0) continue;
    list_lane(id);
    extent_.cover(lane.facts.first_ns, lane.facts.last_ns);
    if (lane.is_added) continue;
    ++summary.lanes;
    summary.slices += lane.facts.all.count;
    summary.stream_slices += lane.role == Role::kStream ? lane.facts.all.count : 0;
    summary.slice_ns = add_clamped(summary.slice_ns, lane.facts.all.total_ns);
    summary.slices_by_process[processes_[lane.process].name] += lane.facts.all.count;
  }
  list_counters(summary);
  if (!extent_.first_ns) return std::nullopt;
  for (const auto& [category, count] : flow_counts_)
    summary.flows_by_category[std::string(file_.text(category))] = count;
  summary.first_ns = *extent_.first_ns;
  summary.last_ns = extent_.last_ns;
  return summary;
}

}  // namespace ascendtool::profile
