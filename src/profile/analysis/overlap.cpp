#include "profile/analysis/overlap.h"

#include <algorithm>

#include "base/text/text.h"

namespace ascendtool::profile {
namespace {

constexpr std::string_view kComputing = "Computing";
constexpr std::string_view kCommunication = "Communication";
constexpr std::string_view kExposed = "Communication(Not Overlapped)";
constexpr std::string_view kFree = "Free";

/// Merges the intervals that touch or overlap, and drops the empty ones.
Intervals union_of(Intervals intervals) {
  std::ranges::sort(intervals);
  Intervals out;
  for (const Interval& interval : intervals) {
    if (interval.start_ns == interval.end_ns) continue;
    if (out.empty() || out.back().end_ns < interval.start_ns) out.push_back(interval);
    out.back().end_ns = std::max(out.back().end_ns, interval.end_ns);
  }
  return out;
}

/// Both lists must be results of `union_of`.
Intervals difference_of(const Intervals& kept, const Intervals& removed) {
  Intervals out;
  auto hole = removed.begin();
  for (Interval rest : kept) {
    for (; hole != removed.end() && hole->start_ns < rest.end_ns; ++hole) {
      if (hole->start_ns > rest.start_ns) out.push_back({rest.start_ns, hole->start_ns});
      rest.start_ns = std::max(rest.start_ns, hole->end_ns);
      if (hole->end_ns > rest.end_ns) break;  // It may overlap the next interval too.
    }
    if (rest.start_ns < rest.end_ns) out.push_back(rest);
  }
  return out;
}

/// A trace stores the device id in the low five bits of a pid.
std::optional<std::int64_t> device_of(const Process& process) {
  const std::optional<std::int64_t> pid = parse_integer(process.pid);
  return process.device || !pid ? process.device : *pid & 31;
}

/// Sums the time of the slices whose process and name pass the two tests.
template <class IsProcess, class IsName>
double sum_ns(TimelineWriter& timeline, const IsProcess& is_process, const IsName& is_name) {
  double sum = 0;
  for (const Lane& lane : timeline.lanes()) {
    if (!is_process(timeline.processes()[lane.process])) continue;
    for (const auto& [name, total] : lane.facts.by_name)
      sum += is_name(timeline.file().text(name)) ? static_cast<double>(total.total_ns) : 0;
  }
  return sum;
}

bool is_communication(const Process& process) {
  return process.name == kCommunication || process.name == "HCCL";
}

Step step_of(TimelineWriter& timeline, const Process& overlap, bool is_only_device) {
  const auto time_ns = [&](std::string_view wanted) {
    return sum_ns(
        timeline, [&](const Process& process) { return &process == &overlap; },
        [&](std::string_view name) { return name == wanted; });
  };
  // The tasks of a receive call have the call's name too, so summing all processes would count it twice.
  const bool has_own_process = overlap.device || std::ranges::any_of(timeline.processes(), is_communication);
  const auto communicates = [&](const Process& process) {
    return (!has_own_process || is_communication(process)) &&
           (is_only_device || device_of(process) == device_of(overlap));
  };
  const double bubble =
      sum_ns(timeline, communicates, [](std::string_view name) { return name.starts_with("hcom_receive"); });
  const double computing = time_ns(kComputing);
  const double communication = time_ns(kCommunication);
  const double exposed = time_ns(kExposed);
  const double free = time_ns(kFree);
  Step step{.device = overlap.device,
            .times_us = {computing, exposed, communication - exposed, communication, free,
                         computing + exposed + free - bubble, bubble, exposed - bubble, 0}};
  for (std::optional<double>& time : step.times_us) *time /= 1000;
  return step;
}

}  // namespace

std::vector<std::pair<std::string_view, Intervals>> overlap_of(BusyTimes busy) {
  const Intervals computing = union_of(std::move(busy.computing));
  const Intervals communication = union_of(std::move(busy.communication));
  Intervals either = computing;
  either.insert(either.end(), communication.begin(), communication.end());
  either = union_of(std::move(either));
  const Intervals free =
      either.empty() ? Intervals() : difference_of({{either.front().start_ns, either.back().end_ns}}, either);
  return {{kComputing, computing},
          {kCommunication, communication},
          {kExposed, difference_of(communication, computing)},
          {kFree, free}};
}

std::vector<Step> derive_steps(TimelineWriter& timeline) {
  std::vector<bool> has_slices(timeline.processes().size());
  for (const Lane& lane : timeline.lanes())
    has_slices[lane.process] = has_slices[lane.process] || lane.facts.all.count > 0;
  std::vector<const Process*> overlaps;
  for (std::size_t id = 0; id < has_slices.size(); ++id) {
    if (has_slices[id] && timeline.processes()[id].name == kOverlapProcess)
      overlaps.push_back(&timeline.processes()[id]);
  }
  std::vector<Step> steps;
  steps.reserve(overlaps.size());
  for (const Process* const overlap : overlaps)
    steps.push_back(step_of(timeline, *overlap, overlaps.size() == 1 && !overlap->device));
  return steps;
}

}  // namespace ascendtool::profile
