#include "profile/scan/idle_time.h"

#include <algorithm>

namespace ascendtool::profile {
namespace {

/// A device pauses for less than this between two kernels of its queue.
constexpr std::int64_t kLongestPauseNs = 10'000;
/// Launching one kernel takes less than this, even under a profiler that records stacks.
constexpr std::int64_t kLongGapNs = 2'000'000;
/// A host that only launches kernels is never outside all operators for this long.
constexpr std::int64_t kLongPythonNs = 200'000;
/// Nor does it stay for this long in an operator that calls nothing.
constexpr std::int64_t kLongOperatorNs = 1'000'000;

std::int64_t length_of(Interval time) { return time.end_ns - time.start_ns; }

/// The first few causes have the same order as the host's work.
IdleCause cause_of(HostWork work) {
  static_assert(static_cast<int>(HostWork::kSync) == static_cast<int>(IdleCause::kSync));
  return static_cast<IdleCause>(work);
}

/// Only the slices that had begun by `ns` count. The outermost operator is the one that the user called, and
/// the innermost frame is the line that did. An annotation stands in for a frame.
TaskOrigin origin_among(const std::vector<const HostSlice*>& slices, std::int64_t ns) {
  const HostSlice* outer = nullptr;
  const HostSlice* place = nullptr;
  const auto nearness = [](const HostSlice* slice) {
    return std::pair(slice->work == HostWork::kUserFrame, slice->time.start_ns);
  };
  for (const HostSlice* const slice : slices) {
    if (slice->time.start_ns > ns) continue;
    if (slice->work == HostWork::kOperator &&
        (outer == nullptr || slice->time.start_ns < outer->time.start_ns))
      outer = slice;
    if (slice->work >= HostWork::kUserFrame && (place == nullptr || nearness(slice) >= nearness(place)))
      place = slice;
  }
  return {.framework_operator = outer == nullptr ? 0 : outer->name,
          .source = place == nullptr ? 0 : place->name};
}

}  // namespace

void OriginTimes::add(Interval time, TaskOrigin origin) {
  ns += static_cast<double>(length_of(time));
  if (length_of(time) > length_of(longest)) longest = time;
  by_origin[origin] += static_cast<double>(length_of(time));
}

void IdleClassifier::add_copy(const Task& copy, std::int64_t busy_until_ns) {
  while (!copies_.empty() && copies_.front().time.end_ns <= busy_until_ns) copies_.pop_front();
  copies_.push_back(copy);
}

IdleClassifier::LaunchCost IdleClassifier::add_gap(const Gap& gap) {
  gap_ = gap;
  cost_ = {};
  std::int64_t done_ns = gap.time.start_ns;
  for (const Task& copy : copies_) {
    const Interval part{std::max(copy.time.start_ns, done_ns), std::min(copy.time.end_ns, gap.time.end_ns)};
    if (length_of(part) <= 0) continue;
    add_part({done_ns, part.start_ns});
    add_copied(copy, part);
    done_ns = part.end_ns;
  }
  add_part({done_ns, gap.time.end_ns});
  std::erase_if(copies_, [&](const Task& copy) { return copy.time.end_ns <= gap.time.end_ns; });
  return cost_;
}

void IdleClassifier::add_copied(const Task& copy, Interval part) {
  times_[copy.kind == Task::kHostCopy ? IdleCause::kHostCopy : IdleCause::kDeviceCopy].add(part, copy.origin);
  if (copy.kind != Task::kHostCopy) return;
  times_.copied_bytes += static_cast<double>(copy.bytes) * static_cast<double>(length_of(part)) /
                         static_cast<double>(copy.dur_ns());
  times_.copy_ns += static_cast<double>(length_of(part));
}

void IdleClassifier::add_part(Interval part) {
  if (length_of(part) <= 0) return;
  const bool knows_launch = gap_.next != nullptr && gap_.next->launch_ns != Task::kUnknown;
  const bool is_short = length_of(gap_.time) < kLongestPauseNs;
  is_long_gap_ = length_of(part) >= kLongGapNs;
  // A launch takes some time to reach the device, so one that came just before the gap was still late.
  if (knows_launch ? gap_.next->launch_ns < part.start_ns - 2 * kLongestPauseNs : is_short) {
    if (length_of(part) >= kLongPythonNs) return times_[IdleCause::kStall].add(part, gap_.next->origin);
    times_[IdleCause::kPause].add(part, {});
    cost_.pause_ns += length_of(part);
  } else if (host_.empty() && length_of(part) >= kLongOperatorNs) {
    times_[IdleCause::kUnknown].add(part, {});
  } else if (host_.empty() || is_short) {
    add_dispatch(part);
  } else {
    // A host in a long gap may record more slices than fit in memory.
    constexpr std::int64_t kMostPieces = 1024;
    const std::int64_t piece_ns = std::max(25 * kLongGapNs, length_of(part) / kMostPieces);
    for (std::int64_t ns = part.start_ns; ns < part.end_ns; ns += piece_ns)
      split_by_host({ns, std::min(ns + piece_ns, part.end_ns)});
  }
}

/// A wait for another rank is no loss, because the host's lead could not have been used.
void IdleClassifier::note_syncs(Interval part) {
  const Task& previous = gap_.previous;
  const HostSlice* wait = nullptr;
  for (const HostSlice& slice : slices_) {
    // With CUDA_LAUNCH_BLOCKING, the launch itself lasts until its kernel has ended.
    const bool is_blocked_launch = slice.time.start_ns == previous.launch_ns &&
                                   previous.dur_ns() >= kLongKernelNs &&
                                   slice.time.end_ns >= previous.time.end_ns;
    const bool blocks = slice.work == HostWork::kSync || slice.work == HostWork::kCopy || is_blocked_launch;
    if (blocks && slice.time.start_ns < gap_.time.start_ns && slice.time.end_ns <= part.end_ns &&
        (wait == nullptr || slice.time.start_ns < wait->time.start_ns))
      wait = &slice;
  }
  if (wait == nullptr || std::exchange(last_wait_ns_, wait->time.start_ns) == wait->time.start_ns) return;
  ++times_.syncs;
  lost_lead_ns_ +=
      std::max<std::int64_t>(gap_.time.start_ns - std::max(wait->time.start_ns, gap_.computing_since_ns), 0);
  open_.clear();
  for (const HostSlice& slice : slices_) {
    if (slice.time.start_ns <= wait->time.start_ns && wait->time.end_ns <= slice.time.end_ns)
      open_.push_back(&slice);
  }
  last_sync_ = origin_among(open_, wait->time.start_ns);
  if (last_sync_.framework_operator == previous.origin.framework_operator && wait->work != HostWork::kCopy)
    ++times_.blocked_launches;
  if (last_sync_.framework_operator == 0) last_sync_.framework_operator = wait->name;
}

void IdleClassifier::split_by_host(Interval part) {
  // The clocks of host and device differ a little, so a wait may seem to end before the device is idle.
  host_.collect({part.start_ns - kLongestPauseNs, part.end_ns}, slices_);
  note_syncs(part);
  const bool is_plain =
      length_of(part) < kLongPythonNs && !is_long_gap_ &&
      std::ranges::all_of(slices_, [](const HostSlice& one) { return one.work > HostWork::kSync; });
  if (is_plain) return add_dispatch(part);
  edges_.clear();
  for (std::int32_t i = 0; const HostSlice& slice : slices_) {
    const Interval time{std::max(slice.time.start_ns, part.start_ns),
                        std::min(slice.time.end_ns, part.end_ns)};
    if (length_of(time) > 0) edges_.insert(edges_.end(), {{time.start_ns, i, true}, {time.end_ns, i, false}});
    ++i;
  }
  std::ranges::sort(edges_, {}, [](const Edge& edge) { return std::pair(edge.ns, edge.slice); });
  open_.clear();
  std::int64_t done_ns = part.start_ns;
  for (const Edge& edge : edges_) {
    if (edge.ns > done_ns) add_stretch({std::exchange(done_ns, edge.ns), edge.ns});
    edge.is_start ? open_.push_back(&slices_[edge.slice]) : void(std::erase(open_, &slices_[edge.slice]));
  }
  if (part.end_ns > done_ns) add_stretch({done_ns, part.end_ns});
}

/// No slice of the host starts or ends inside the stretch.
void IdleClassifier::add_stretch(Interval stretch) {
  const auto first = std::ranges::min_element(open_, {}, &HostSlice::work);
  const HostWork work = first == open_.end() ? HostWork::kOther : (*first)->work;
  const bool is_in_call = work <= HostWork::kRuntimeCall;
  const bool is_long = is_long_gap_ || (host_.has_framework() &&
                                        length_of(stretch) >= (is_in_call ? kLongOperatorNs : kLongPythonNs));
  // A copy or a wait that is over at once is a part of launching.
  const bool is_brief =
      work >= HostWork::kCopy && work <= HostWork::kSync && length_of(stretch) < kLongPythonNs;
  if (is_brief || (work > HostWork::kSync && !is_long)) return add_dispatch(stretch);
  // What the loader or the collector calls is not the user's doing.
  const bool is_opaque = work <= HostWork::kLoader;
  TaskOrigin origin = origin_among(open_, is_opaque ? (*first)->time.start_ns : stretch.start_ns);
  if (is_in_call && !is_opaque && origin.framework_operator == 0) origin.framework_operator = (*first)->name;
  // A copy from pageable memory is prepared on the host, which then waits although the device shows no task.
  const auto is_awaited = [&](const Task& copy) {
    return copy.kind == Task::kHostCopy && (*first)->time.start_ns <= copy.time.end_ns &&
           copy.time.end_ns <= (*first)->time.end_ns;
  };
  if (work == HostWork::kSync && std::ranges::any_of(copies_, is_awaited))
    return times_[IdleCause::kHostCopy].add(stretch, origin);
  if (work <= HostWork::kSync) return times_[cause_of(work)].add(stretch, origin);
  if (is_in_call) {
    const bool leads_to_launch =
        gap_.next != nullptr && gap_.next->origin.framework_operator == origin.framework_operator;
    if (leads_to_launch && length_of(stretch) < kLongOperatorNs) return add_dispatch(stretch);
    return times_[IdleCause::kOperator].add(stretch, origin);
  }
  // Without a frame, the next kernel is the only hint of where the host was.
  if (origin.source == 0 && gap_.next != nullptr) origin = gap_.next->origin;
  times_[IdleCause::kPython].add(stretch, origin);
}

void IdleClassifier::add_dispatch(Interval time) {
  const std::int64_t refill_ns = std::min(length_of(time), lost_lead_ns_);
  lost_lead_ns_ -= refill_ns;
  if (refill_ns > 0) times_[IdleCause::kSync].add({time.start_ns, time.start_ns + refill_ns}, last_sync_);
  if (refill_ns == length_of(time)) return;
  TaskOrigin origin;
  if (gap_.next != nullptr) origin = {gap_.next->origin.framework_operator, 0, gap_.next->origin.source};
  times_[IdleCause::kDispatch].add({time.start_ns + refill_ns, time.end_ns}, origin);
  cost_.dispatch_ns += length_of(time) - refill_ns;
}

}  // namespace ascendtool::profile
