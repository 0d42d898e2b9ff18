#include "profile/analysis/step_lengths.h"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>

#include "profile/model/numbers.h"

namespace ascendtool::profile {
namespace {

using StepName = std::optional<std::string>;

/// Describes the time between the rows of two consecutive steps.
struct StepBoundary {
  std::int64_t outside_ns = 0;  ///< the time up to the later step's first task that neither row covers
  StepLead lead;
};

std::int64_t within_a_step(std::int64_t ns) { return std::clamp(ns, -kLongestStepNs, kLongestStepNs); }

/// Returns null if it is not clear which device the row describes.
const std::vector<DeviceStep>* tasks_of_device(const Step& step, const DeviceSteps& devices) {
  if (devices.size() == 1 && (!step.device || !devices.begin()->first)) return &devices.begin()->second;
  const auto tasks = devices.find(step.device);
  return tasks == devices.end() ? nullptr : &tasks->second;
}

/// Kernels count only if they compute for as long as the row says. Their table may be cut, or from another
/// export.
std::optional<DeviceStep> tasks_of(const Step& step, const DeviceSteps& devices) {
  constexpr std::int64_t kToleratedPart = 10;
  const std::vector<DeviceStep>* const all = tasks_of_device(step, devices);
  if (all == nullptr) return std::nullopt;
  const std::optional<std::int64_t> number = step.number();
  const DeviceStep* const own = number ? find_step(*all, *number) : nullptr;
  if (number && own == nullptr) return std::nullopt;
  const DeviceStep tasks = own == nullptr ? whole_of(*all) : *own;
  const std::int64_t computing_ns = step.ns(Step::kComputing);
  if (std::abs(tasks.computing_ns - computing_ns) > computing_ns / kToleratedPart + kTableErrorNs)
    return std::nullopt;
  return tasks;
}

class StepMeasurer {
 public:
  explicit StepMeasurer(const StepEvidence& evidence) : evidence_(evidence) {
    for (const Call& call : evidence.calls) {
      const double start_us = call.time(Call::kStartUs);
      if (start_us <= 0) continue;
      double& first_us = first_calls_us_.try_emplace(bare_step(call.key.step), start_us).first->second;
      first_us = std::min(first_us, start_us);
    }
  }

  /// The steps are consecutive ones of one device.
  void measure(std::span<Step* const> steps) const {
    std::vector<StepLead> leads{lead_of(*steps.front())};
    std::vector<std::int64_t> outside_ns;
    for (std::size_t i = 1; i < steps.size(); ++i) {
      const StepBoundary boundary = boundary_between(*steps[i - 1], *steps[i]);
      outside_ns.push_back(boundary.outside_ns);
      leads.push_back(boundary.lead);
    }
    const std::optional<DeviceStep> first = tasks_of(*steps.front(), evidence_.devices);
    if (!first || !first->idle_before_ns) shorten_first_lead(leads);
    for (std::size_t i = 0; i < steps.size(); ++i) {
      const std::int64_t rest_ns = i + 1 < steps.size() ? outside_ns[i] - leads[i + 1].idle_ns : 0;
      set_measures(leads[i], rest_ns, *steps[i]);
    }
    steps.back()->measures.tail_ns = host_tail_ns(*steps.back());
  }

 private:
  void set_measures(const StepLead& lead, std::int64_t rest_ns, Step& step) const {
    const std::optional<DeviceStep> tasks = tasks_of(step, evidence_.devices);
    const std::int64_t busy_ns = step.ns(Step::kComputing) + step.exposed_ns();
    // A row without a step also has the free time before the first task and after the last.
    const std::int64_t span_ns =
        tasks && !step.number() ? std::min(step.span_ns(), tasks->last_ns - tasks->first_ns) : step.span_ns();
    step.measures = {.dur_ns = within_a_step(lead.idle_ns + std::max(span_ns + rest_ns, busy_ns)),
                     .idle_preparing_ns = lead.idle_ns,
                     .unknown_preparing_ns = lead.unknown_ns};
    if (tasks) step.measures.exchange_ns = std::min(tasks->exchange_ns, step.ns(Step::kComputing));
  }

  /// A row ends with the device's work, but the host may go on, for example to save a checkpoint.
  std::int64_t host_tail_ns(const Step& last) const {
    const StepMark* const mark = evidence_.marks.find(last.number());
    if (mark == nullptr || !last.times_us[Step::kPreparing]) return 0;
    return std::max<std::int64_t>(
        within_a_step(mark->end_ns - mark->start_ns) - last.ns(Step::kPreparing) - last.span_ns(), 0);
  }

  StepLead lead_of(const Step& step) const {
    const std::optional<DeviceStep> tasks = tasks_of(step, evidence_.devices);
    return lead_from(step.ns(Step::kPreparing), tasks ? tasks->idle_before_ns : std::nullopt);
  }

  StepBoundary boundary_between(const Step& earlier, const Step& later) const {
    const std::int64_t preparing_ns = later.ns(Step::kPreparing);
    const std::optional<DeviceStep> before = tasks_of(earlier, evidence_.devices);
    const std::optional<DeviceStep> after = tasks_of(later, evidence_.devices);
    if (before && after)
      return {within_a_step(after->first_ns - before->first_ns) - earlier.span_ns(), lead_of(later)};
    std::optional<std::int64_t> outside_ns = outside_by_marks(earlier, later);
    if (!outside_ns) outside_ns = outside_by_calls(earlier, later);
    const std::int64_t gap_ns = std::max<std::int64_t>(outside_ns.value_or(0), 0);
    const std::int64_t room_ns = gap_ns + (evidence_.source == Source::kText ? earlier.ns(Step::kFree) : 0);
    const std::int64_t idle_ns = preparing_ns <= room_ns + kTableErrorNs ? preparing_ns : gap_ns;
    return {outside_ns.value_or(0), {preparing_ns, idle_ns, outside_ns ? 0 : preparing_ns - idle_ns}};
  }

  /// A step's first task starts its preparing time after its mark.
  std::optional<std::int64_t> outside_by_marks(const Step& earlier, const Step& later) const {
    const StepMark* const before = evidence_.marks.find(earlier.number());
    const StepMark* const after = evidence_.marks.find(later.number());
    if (before == nullptr || after == nullptr || !later.times_us[Step::kPreparing]) return std::nullopt;
    const std::int64_t outside_ns = within_a_step(after->start_ns - before->start_ns) +
                                    later.ns(Step::kPreparing) - earlier.ns(Step::kPreparing) -
                                    earlier.span_ns();
    return outside_ns >= -earlier.span_ns() / 10 ? std::optional(outside_ns) : std::nullopt;
  }

  /// The first calls of two steps are only roughly one step apart. That is enough to tell whether the
  /// preparing time lies outside the rows.
  std::optional<std::int64_t> outside_by_calls(const Step& earlier, const Step& later) const {
    const auto before = first_calls_us_.find(bare_step(earlier.name));
    const auto after = first_calls_us_.find(bare_step(later.name));
    if (before == first_calls_us_.end() || after == first_calls_us_.end()) return std::nullopt;
    const std::int64_t preparing_ns = later.ns(Step::kPreparing);
    const std::int64_t outside_ns = ns_of_us(after->second - before->second) - earlier.span_ns();
    return 2 * outside_ns >= preparing_ns ? preparing_ns : 0;
  }

  const StepEvidence& evidence_;
  std::map<StepName, double> first_calls_us_;
};

/// A ring of context parallelism uses the same calls as a pipeline, so a group with another name is left out.
std::map<StepName, std::int64_t> receiving_ns_by_step(const StepEvidence& evidence) {
  std::set<std::string> other_groups;
  for (const ProcessGroup& group : evidence.groups) {
    if (!group.name.empty() && !group.name.starts_with("pp") && !group.name.starts_with("default"))
      other_groups.insert(group_hash(group.id));
  }
  std::map<StepName, std::int64_t> by_step;
  for (const Call& call : evidence.calls) {
    std::int64_t& sum_ns = by_step[bare_step(call.key.step)];
    if (has_receiving_name(call.key.name) && !other_groups.contains(call.key.group))
      sum_ns = add_clamped(sum_ns, ns_of_ms(call.time(Call::kElapsedMs)));
  }
  return by_step;
}

}  // namespace

StepLead lead_from(std::int64_t preparing_ns, std::optional<std::int64_t> idle_before_ns) {
  return {preparing_ns, std::min(preparing_ns, idle_before_ns.value_or(preparing_ns))};
}

void shorten_first_lead(std::span<StepLead> leads) {
  if (leads.size() < 2) return;
  const std::int64_t ahead_ns = leads[1].preparing_ns - leads[1].idle_ns;
  const std::int64_t usual_ns = std::ranges::max(leads.subspan(1), {}, &StepLead::idle_ns).idle_ns;
  StepLead& first = leads.front();
  first.idle_ns = std::min(first.idle_ns, std::max(first.idle_ns - ahead_ns, usual_ns));
  if (leads[1].unknown_ns > 0) first.unknown_ns = first.preparing_ns - first.idle_ns;
}

void measure_bubbles(std::span<Step> steps, const StepEvidence& evidence) {
  const std::map<StepName, std::int64_t> by_calls = receiving_ns_by_step(evidence);
  // Calls do not say on which device they ran.
  const bool has_one_device =
      std::ranges::all_of(steps, [&](const Step& step) { return step.device == steps.front().device; });
  for (Step& step : steps) {
    const auto calls = has_one_device ? by_calls.find(bare_step(step.name)) : by_calls.end();
    const std::optional<DeviceStep> tasks = tasks_of(step, evidence.devices);
    const std::int64_t receive_ns = calls != by_calls.end() ? calls->second : tasks ? tasks->receive_ns : 0;
    step.measures.bubble_ns = std::max(step.ns(Step::kBubble), std::min(receive_ns, step.exposed_ns()));
  }
}

void measure_steps(std::span<Step> steps, const StepEvidence& evidence) {
  std::multimap<std::pair<std::optional<std::int64_t>, std::optional<std::int64_t>>, Step*> ordered;
  for (Step& step : steps) ordered.emplace(std::pair(step.device, step.number()), &step);
  const StepMeasurer measurer(evidence);
  std::vector<Step*> run;
  for (const auto& [key, step] : ordered) {
    const auto& [device, number] = key;
    const std::optional<std::int64_t> last = run.empty() ? std::nullopt : run.back()->number();
    const bool follows = last && run.back()->device == device && number > last && *number - 1 == *last;
    if (!follows && !run.empty()) measurer.measure(std::exchange(run, {}));
    run.push_back(step);
  }
  if (!run.empty()) measurer.measure(run);
  measure_bubbles(steps, evidence);
}

}  // namespace ascendtool::profile
