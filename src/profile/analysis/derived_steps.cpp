#include "profile/analysis/derived_steps.h"

#include <algorithm>

#include "profile/model/numbers.h"
#include "profile/store/row_cursor.h"

namespace ascendtool::profile {
namespace {

/// `measure_bubbles` judges the calls that wait for another rank, so only a plain receive counts here.
Step row_of(const DeviceStep& tasks, std::int64_t free_ns, std::int64_t receive_ns, const StepLead& lead) {
  const auto [computing, communication, exposed, free, receive, preparing] =
      std::to_array({static_cast<double>(tasks.computing_ns), static_cast<double>(tasks.communication_ns),
                     static_cast<double>(tasks.exposed_ns), static_cast<double>(free_ns),
                     static_cast<double>(receive_ns), static_cast<double>(lead.preparing_ns)});
  Step step{.times_us = {computing, exposed, communication - exposed, communication, free,
                         computing + exposed + free - receive, receive, exposed - receive, preparing}};
  for (std::optional<double>& time : step.times_us) *time /= 1000;
  step.measures = {.dur_ns = std::min(lead.idle_ns + step.span_ns(), kLongestStepNs),
                   .idle_preparing_ns = lead.idle_ns};
  return step;
}

/// A schedule that ends with the program starts one more step, which has no work.
std::span<const StepMark> marks_of_steps(const StepEvidence& evidence) {
  constexpr std::int64_t kShortestPart = 10;
  const std::span<const StepMark> marks = evidence.marks.all();
  if (marks.size() < 2) return marks;
  const StepMark& last = marks.back();
  const bool has_tasks = std::ranges::any_of(
      evidence.devices, [&](const auto& device) { return find_step(device.second, last.number) != nullptr; });
  const bool is_short =
      last.end_ns - last.start_ns < (last.start_ns - marks[marks.size() - 2].start_ns) / kShortestPart;
  return marks.first(marks.size() - (is_short && !has_tasks ? 1 : 0));
}

/// Returns the tasks of each mark. A step without tasks is empty, and lies where the device became free.
std::vector<DeviceStep> tasks_of_marks(std::span<const StepMark> marks, const std::vector<DeviceStep>& all) {
  std::vector<DeviceStep> steps;
  for (const StepMark& mark : marks) {
    const DeviceStep* const tasks = find_step(all, mark.number);
    const std::int64_t ns = steps.empty() ? mark.start_ns : std::max(mark.start_ns, steps.back().last_ns);
    steps.push_back(tasks != nullptr ? *tasks : DeviceStep{mark.number, ns, ns, 0});
  }
  return steps;
}

void add_marked_steps(std::span<const StepMark> marks, std::optional<std::int64_t> device,
                      const StepEvidence& evidence, std::vector<Step>& steps) {
  const std::vector<DeviceStep>& all = evidence.devices.at(device);
  const std::vector<DeviceStep> tasks = tasks_of_marks(marks, all);
  std::vector<StepLead> leads;
  for (std::size_t i = 0; i < marks.size(); ++i) {
    const std::int64_t preparing_ns =
        std::clamp<std::int64_t>(tasks[i].first_ns - marks[i].start_ns, 0, kLongestStepNs);
    leads.push_back(lead_from(preparing_ns, tasks[i].idle_before_ns));
  }
  if (!tasks.front().idle_before_ns) shorten_first_lead(leads);
  for (std::size_t i = 0; i < marks.size(); ++i) {
    const bool has_next = i + 1 < marks.size() && marks[i + 1].number - 1 == marks[i].number;
    const std::int64_t end_ns = has_next ? tasks[i + 1].first_ns - leads[i + 1].idle_ns : marks[i].end_ns;
    const std::int64_t span_ns = std::max(end_ns, tasks[i].last_ns) - tasks[i].first_ns;
    Step& step = steps.emplace_back(
        row_of(tasks[i], span_ns - tasks[i].computing_ns - tasks[i].exposed_ns, 0, leads[i]));
    step.name = std::to_string(marks[i].number);
    step.device = device;
    step.measures.exchange_ns = tasks[i].exchange_ns;
  }
  if (!evidence.has_launches && !all.back().number)
    steps.back().measures.tail_ns = std::clamp<std::int64_t>(
        all.back().last_ns - std::max(marks.back().end_ns, tasks.back().last_ns), 0, kLongestStepNs);
}

/// Reads the totals of one process of the Overlap Analysis.
class OverlapLanes {
 public:
  OverlapLanes(TimelineWriter& timeline, std::uint32_t process) : timeline_(timeline), process_(process) {}

  /// The profiler's own lanes may have free time before the first task and after the last. A database has
  /// no record of that time, so it counts in neither.
  Step step(bool is_only_device) const {
    const DeviceStep tasks = totals();
    std::int64_t free_ns = 0;
    const std::vector<RowKey> rows = timeline_.rows_where(
        [&](const Lane& lane) { return lane.process == process_ && total_ns(lane, kFreeSlice) > 0; });
    for_each_in_order<SliceItem>(timeline_.file(), rows, [&](RowKey, const SliceItem& slice) {
      if (timeline_.file().text(slice.name) != kFreeSlice) return;
      const std::int64_t ns =
          std::min(slice.last_ns(), tasks.last_ns) - std::max(slice.start_ns, tasks.first_ns);
      free_ns = add_clamped(free_ns, std::max<std::int64_t>(ns, 0));
    });
    return row_of(tasks, free_ns, receive_ns(is_only_device), {});
  }

 private:
  std::int64_t total_ns(const Lane& lane, std::string_view wanted, bool is_prefix = false) const {
    std::int64_t sum_ns = 0;
    for (const auto& [id, total] : lane.facts.by_name) {
      const std::string_view name = timeline_.file().text(id);
      if (is_prefix ? name.starts_with(wanted) : name == wanted) sum_ns = add_clamped(sum_ns, total.total_ns);
    }
    return sum_ns;
  }

  DeviceStep totals() const {
    DeviceStep tasks{.first_ns = kLargestNs, .last_ns = -kLargestNs};
    for (const Lane& lane : timeline_.lanes()) {
      if (lane.process != process_) continue;
      const std::int64_t computing_ns = total_ns(lane, kComputingSlice);
      const std::int64_t communication_ns = total_ns(lane, kCommunicationSlice);
      const std::int64_t exposed_ns = total_ns(lane, kExposedSlice);
      tasks.computing_ns = add_clamped(tasks.computing_ns, computing_ns);
      tasks.communication_ns = add_clamped(tasks.communication_ns, communication_ns);
      tasks.exposed_ns = add_clamped(tasks.exposed_ns, exposed_ns);
      if (std::max({computing_ns, communication_ns, exposed_ns}) == 0) continue;
      tasks.first_ns = std::min(tasks.first_ns, lane.facts.first_ns);
      tasks.last_ns = std::max(tasks.last_ns, lane.facts.last_ns);
    }
    return tasks;
  }

  /// The tasks of a call may have its name too, so the streams count only where calls have no lanes.
  std::int64_t receive_ns(bool is_only_device) const {
    const bool has_call_lanes = timeline_.has_lane_with(Role::kCommunication);
    const std::optional<std::int64_t> device = timeline_.processes()[process_].device;
    std::int64_t sum_ns = 0;
    for (const Lane& lane : timeline_.lanes()) {
      if ((!has_call_lanes || lane.role == Role::kCommunication) &&
          (is_only_device || timeline_.processes()[lane.process].device == device))
        sum_ns = add_clamped(sum_ns, total_ns(lane, kReceiveCall, true));
    }
    return sum_ns;
  }

  TimelineWriter& timeline_;
  std::uint32_t process_;
};

std::vector<Step> whole_steps(TimelineWriter& timeline, const StepEvidence& evidence) {
  std::map<std::uint32_t, bool> processes;  // with whether the import has derived it
  for (const Lane& lane : timeline.lanes()) {
    if (lane.role == Role::kOverlap && lane.facts.all.count > 0)
      processes[lane.process] = lane.is_added || evidence.source == Source::kDatabase;
  }
  std::vector<Step> steps;
  for (const auto& [process, is_derived] : processes) {
    Step& step =
        steps.emplace_back(OverlapLanes(timeline, process).step(processes.size() == 1 && !is_derived));
    const std::optional<std::int64_t> device = timeline.processes()[process].device;
    if (is_derived) step.device = device;
    const auto tasks = processes.size() == 1 && evidence.devices.size() == 1 ? evidence.devices.begin()
                                                                             : evidence.devices.find(device);
    if (tasks != evidence.devices.end())
      step.measures.exchange_ns = std::min(whole_of(tasks->second).exchange_ns, step.ns(Step::kComputing));
  }
  std::ranges::stable_sort(steps, {}, &Step::device);
  return steps;
}

}  // namespace

std::vector<Step> derive_steps(TimelineWriter& timeline, const StepEvidence& evidence) {
  const std::span<const StepMark> marks = marks_of_steps(evidence);
  std::vector<Step> steps;
  for (const auto& [device, tasks] : evidence.devices) {
    const auto has_tasks = [&all = tasks](const StepMark& mark) {
      return find_step(all, mark.number) != nullptr;
    };
    if (std::ranges::any_of(marks, has_tasks)) add_marked_steps(marks, device, evidence, steps);
  }
  if (steps.empty()) steps = whole_steps(timeline, evidence);
  measure_bubbles(steps, evidence);
  return steps;
}

}  // namespace ascendtool::profile
