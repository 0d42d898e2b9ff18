#include "profile/analysis/overlap.h"

#include <algorithm>

#include "profile/model/numbers.h"

namespace ascendtool::profile {
namespace {

/// Goes through the busy times of one device in the order of their starts.
class OverlapSweep {
 public:
  OverlapSweep(std::optional<std::int64_t> device, std::int64_t start_ns, const Overlap::Visit& visit)
      : device_(device), visit_(visit), now_ns_(start_ns) {
    ends_ns_.fill(start_ns);
  }

  /// A task of an earlier step, or of none, counts in the step that is running. That keeps the steps from
  /// overlapping.
  void add(const BusyTime& busy, bool is_after_all_steps) {
    const auto [start_ns, end_ns] = busy.time;
    advance_to(start_ns);
    if (steps_.empty()) {
      steps_.push_back({busy.step, start_ns});
    } else if (busy.step > steps_.back().number || (is_after_all_steps && steps_.back().number)) {
      steps_.push_back({busy.step, start_ns, start_ns, start_ns - steps_.back().last_ns});
    }
    if (busy.kind == BusyTime::kReceive)
      steps_.back().receive_ns = add_clamped(steps_.back().receive_ns, end_ns - start_ns);
    std::int64_t& until_ns = ends_ns_[std::min(busy.kind, BusyTime::kCall)];
    until_ns = std::max(until_ns, end_ns);
    steps_.back().last_ns = std::max(steps_.back().last_ns, start_ns);
  }

  std::vector<DeviceStep> finish() {
    advance_to(std::ranges::max(ends_ns_));
    for (std::size_t lane = 0; lane < open_.size(); ++lane) close(lane);
    return std::move(steps_);
  }

 private:
  void advance_to(std::int64_t ns) {
    while (now_ns_ < ns) {
      std::int64_t next_ns = ns;
      for (const std::int64_t end_ns : ends_ns_)
        next_ns = end_ns > now_ns_ ? std::min(next_ns, end_ns) : next_ns;
      count_until(next_ns);
      now_ns_ = next_ns;
    }
  }

  /// Nothing starts or ends before `end_ns`.
  void count_until(std::int64_t end_ns) {
    const auto runs = [&](BusyTime::Kind kind) { return now_ns_ < ends_ns_[kind]; };
    const bool computes = runs(BusyTime::kKernel) || runs(BusyTime::kExchange);
    const bool communicates = runs(BusyTime::kCall);
    const std::array is_in_lane{computes, communicates, communicates && !computes,
                                !communicates && !computes};
    for (std::size_t lane = 0; lane < open_.size(); ++lane) {
      if (is_in_lane[lane]) extend(lane, end_ns);
    }
    DeviceStep& step = steps_.back();
    const std::int64_t ns = end_ns - now_ns_;
    step.computing_ns += computes ? ns : 0;
    step.communication_ns += communicates ? ns : 0;
    step.exposed_ns += communicates && !computes ? ns : 0;
    step.exchange_ns += computes && !runs(BusyTime::kKernel) ? ns : 0;
    if (computes || communicates) step.last_ns = end_ns;
  }

  void extend(std::size_t lane, std::int64_t end_ns) {
    if (open_[lane] && open_[lane]->end_ns < now_ns_) close(lane);
    open_[lane] = {open_[lane] ? open_[lane]->start_ns : now_ns_, end_ns};
  }

  void close(std::size_t lane) {
    if (open_[lane]) visit_(device_, lane, *std::exchange(open_[lane], std::nullopt));
  }

  std::optional<std::int64_t> device_;
  const Overlap::Visit& visit_;
  std::int64_t now_ns_;
  std::array<std::int64_t, BusyTime::kReceive> ends_ns_{};  // by kind
  std::array<std::optional<Interval>, kOverlapLanes.size()> open_;
  std::vector<DeviceStep> steps_;
};

}  // namespace

DeviceStep whole_of(const std::vector<DeviceStep>& steps) {
  DeviceStep whole{.first_ns = steps.front().first_ns, .last_ns = steps.back().last_ns};
  for (const DeviceStep& step : steps) {
    for (const auto time : {&DeviceStep::computing_ns, &DeviceStep::communication_ns, &DeviceStep::exposed_ns,
                            &DeviceStep::exchange_ns, &DeviceStep::receive_ns})
      whole.*time = add_clamped(whole.*time, step.*time);
  }
  return whole;
}

const DeviceStep* find_step(const std::vector<DeviceStep>& steps, std::int64_t number) {
  // Only the first and the last can lack a number.
  const auto numbered = std::span(steps).first(steps.size() - (steps.back().number ? 0 : 1));
  const auto step = std::ranges::lower_bound(numbered, std::optional(number), {}, &DeviceStep::number);
  return step != numbered.end() && step->number == number ? &*step : nullptr;
}

void Overlap::add(const BusyTime& busy) {
  if (busy.time.end_ns <= busy.time.start_ns || busy.time.end_ns > kLargestNs) return;
  times_.add(busy);
  if (busy.step) last_start_in_step_ns_ = std::max(last_start_in_step_ns_, std::optional(busy.time.start_ns));
}

DeviceSteps Overlap::finish(const Visit& visit) {
  std::map<std::optional<std::int64_t>, OverlapSweep> sweeps;
  for (times_.finish(); !times_.empty();) {
    const BusyTime busy = times_.pop_front();
    OverlapSweep& sweep =
        sweeps.try_emplace(busy.device, busy.device, busy.time.start_ns, visit).first->second;
    sweep.add(busy, busy.time.start_ns > last_start_in_step_ns_);
  }
  DeviceSteps steps;
  for (auto& [device, sweep] : sweeps) steps[device] = sweep.finish();
  return steps;
}

}  // namespace ascendtool::profile
