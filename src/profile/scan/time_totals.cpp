#include "profile/scan/time_totals.h"

#include <algorithm>
#include <limits>
#include <queue>

#include "profile/model/communication.h"
#include "profile/scan/host_timeline.h"
#include "profile/scan/task_table.h"
#include "profile/store/bytes.h"
#include "profile/store/self_time.h"

namespace ascendtool::profile {
namespace {

constexpr std::int64_t kBeforeAll = std::numeric_limits<std::int64_t>::min();

/// A model on one rank has no wrapper, and must still pair with the same model on several.
std::string_view without_wrapper(std::string_view module) {
  constexpr std::string_view kWrapper = "DistributedDataParallel_0/";
  return module.substr(module.starts_with(kWrapper) ? kWrapper.size() : 0);
}

/// Sums by the id of a text, which is much faster than by the text.
class TotalsByText {
 public:
  explicit TotalsByText(RankReader& file) : file_(file) {}

  TimeTotal& operator[](std::int64_t id) {
    if (id < 0 || id >= std::ssize(file_.texts())) fail_damaged_store();
    totals_.resize(file_.texts().size());
    return totals_[id];
  }

  /// The result is empty if no text is known.
  TimeTotals named(std::string_view (*name_of)(std::string_view)) const {
    TimeTotals named;
    for (std::size_t id = 1; id < totals_.size(); ++id) {
      if (totals_[id].calls > 0) named[{std::string(name_of(file_.texts()[id])), ""}] += totals_[id];
    }
    if (!named.empty() && totals_.front().calls > 0) named[{"(none)", ""}] = totals_.front();
    return named;
  }

 private:
  RankReader& file_;
  std::vector<TimeTotal> totals_;
};

/// The numbers of steps and the addresses of Python's objects differ from run to run.
std::string_view stable_name_of(std::string_view name) {
  return name.substr(0, step_number_of(name) ? name.find('#') : name.find(" at 0x"));
}

template <class Visit>
void for_each_slice(SliceCursor row, const Visit& visit) {
  for (const SliceItem* slice = nullptr; (slice = row.first_ending_after(kBeforeAll)) != nullptr;
       row.pop_front())
    visit(*slice);
}

/// Merges the rows of one lane. Of two slices that start together, the outer has the lower depth.
template <class Sweep>
void sweep_lane(std::span<SliceCursor> rows, Sweep sweep) {
  using Next = std::pair<std::int64_t, std::size_t>;
  std::priority_queue<Next, std::vector<Next>, std::greater<>> starts;
  const auto enqueue = [&](std::size_t row) {
    if (const SliceItem* const slice = rows[row].first_ending_after(kBeforeAll))
      starts.emplace(slice->start_ns, row);
  };
  for (std::size_t row = 0; row < rows.size(); ++row) enqueue(row);
  while (!starts.empty()) {
    const std::size_t row = starts.top().second;
    starts.pop();
    sweep.add(rows[row].row(), *rows[row].first_ending_after(kBeforeAll));
    rows[row].pop_front();
    enqueue(row);
  }
  sweep.finish();
}

/// Returns the host's time in the chosen steps, in order.
std::vector<Range> times_of_steps(RankReader& file, HostTimeline& host, const StepChoice& steps) {
  if (steps.ranges.empty()) return {Range()};
  std::vector<Range> times;
  for (const SliceCursor& row : host.rows()) {
    for_each_slice(row, [&](const SliceItem& slice) {
      const std::optional<std::int64_t> step = step_number_of(file.text(slice.name));
      if (step && steps.holds(*step)) times.push_back({slice.start_ns, slice.last_ns() - 1});
    });
  }
  std::ranges::sort(times, {}, &Range::first);
  return times;
}

bool is_within(const std::vector<Range>& times, std::int64_t ns) {
  const auto next = std::ranges::upper_bound(times, ns, {}, &Range::first);
  return next != times.begin() && std::prev(next)->holds(ns);
}

}  // namespace

bool StepChoice::holds(std::int64_t step) const {
  return ranges.empty() || std::ranges::any_of(ranges, [&](Range range) { return range.holds(step); });
}

CaptureTotals kernel_totals_of(RankReader& file, const StepChoice& steps) {
  TaskTable table(file);
  std::vector<TimeTotal> by_group;
  TotalsByText operators(file);
  TotalsByText modules(file);
  TotalsByText calls(file);
  table.read([&](const Task& task) {
    if (!steps.holds(task.step)) return;
    const TimeTotal one{1, static_cast<double>(task.dur_ns())};
    if (task.kind == Task::kCall) calls[task.group] += one;
    if (task.kind != Task::kKernel) return;
    by_group.resize(table.groups().size());
    by_group[task.group] += one;
    operators[task.origin.framework_operator] += one;
    modules[task.origin.module] += one;
  });
  CaptureTotals totals;
  bool has_shapes = false;
  for (std::size_t group = 0; group < by_group.size(); ++group) {
    const KernelForm& form = table.groups()[group].form;
    if (by_group[group].calls == 0) continue;
    totals.by_type[{form.type, ""}] += by_group[group];
    totals[Grouping::kShape][{form.type, form.input_shapes}] += by_group[group];
    has_shapes = has_shapes || !form.input_shapes.empty();
  }
  if (!has_shapes) totals[Grouping::kShape].clear();
  totals[Grouping::kOperator] = operators.named([](std::string_view name) { return name; });
  totals[Grouping::kModule] = modules.named(without_wrapper);
  totals[Grouping::kCollective] = calls.named(kind_of_call);
  return totals;
}

TimeTotals host_totals_of(RankReader& file, const StepChoice& steps) {
  HostTimeline host(file);
  const std::vector<Range> times = times_of_steps(file, host, steps);
  TotalsByText totals(file);
  const auto add = [&](RowKey, const SliceItem& slice, std::int64_t self_ns) {
    if (is_within(times, slice.start_ns)) totals[slice.name] += {1, static_cast<double>(self_ns)};
  };
  for (std::span<SliceCursor> rows = host.rows(); !rows.empty();) {
    const auto end = std::ranges::find_if(
        rows, [&](const SliceCursor& row) { return row.row().series != rows.front().row().series; });
    sweep_lane({rows.begin(), end}, SelfTimeSweep(add));
    rows = {end, rows.end()};
  }
  return totals.named(stable_name_of);
}

}  // namespace ascendtool::profile
