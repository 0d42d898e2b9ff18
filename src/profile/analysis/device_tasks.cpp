#include "profile/analysis/device_tasks.h"

#include <map>
#include <unordered_map>

namespace ascendtool::profile {
namespace {

bool has_tasks(const Lane& lane) { return lane.role == Role::kStream || lane.role == Role::kCommunication; }

/// Holds what one flow says about the task at its end.
struct TaskLink {
  std::int64_t start_ns = 0;
  std::int32_t lane = 0;
  std::int32_t depth = 0;
  Launch launch;

  auto place() const { return std::tuple<std::int64_t, std::int64_t, std::int64_t>(start_ns, lane, depth); }
  bool operator<(const TaskLink& other) const {
    return std::tuple(place(), launch.request_ns, launch.call_ns) <
           std::tuple(other.place(), other.launch.request_ns, other.launch.call_ns);
  }
};

class TaskJoiner {
 public:
  TaskJoiner(TimelineWriter& timeline, const StepMarks& marks, const SortOptions& sorting)
      : timeline_(timeline),
        marks_(marks),
        stacks_(timeline),
        links_({sorting.folder, sorting.max_records / 4 + 1}) {}

  bool join(const std::function<void(const DeviceTask&)>& visit) {
    const std::vector<RowKey> rows = timeline_.rows_where(has_tasks);
    if (rows.empty()) return false;
    follow_flows();
    if (link_count_ == 0) index_runtime_calls(rows);
    knows_most_launches_ = 2 * link_count_ >= count_tasks();
    for_each_in_order<SliceItem>(file_, rows, [&](RowKey row, const SliceItem& slice) {
      DeviceTask task{row.series, slice, event_of(row.series, slice), take_launch(row, slice)};
      if (task.event == DeviceEvent::kControl) return;
      if (!task.launch.host_ns()) task.launch = launch_by_correlation(slice);
      task.step = step_of(task);
      visit(task);
    });
    return knows_most_launches_;
  }

 private:
  void follow_flows() {
    std::vector<RowKey> rows;
    std::int64_t backward = -1;
    for (const auto& [category, count] : timeline_.flow_counts()) {
      const std::string_view name = file_.text(category);
      if (name == "fwdbwd" || name == "forward_backward") backward = category;
      if (name != "MsTx" && name != "async_task_queue") rows.push_back({category});
    }
    for_each_in_order<FlowItem>(file_, rows, [&](RowKey row, const FlowItem& flow) {
      if (!is_on_host(timeline_.lanes()[flow.from.lane].role)) return;
      if (row.series == backward) return stacks_.link_backward(flow);
      if (!has_tasks(timeline_.lanes()[flow.to.lane])) return;
      links_.add({flow.to.slice_start_ns, static_cast<std::int32_t>(flow.to.lane),
                  static_cast<std::int32_t>(flow.to.depth), stacks_.launch_at(flow.from)});
      ++link_count_;
    });
    links_.finish();
  }

  std::optional<std::int64_t> correlation_of(const SliceItem& slice) {
    arguments_.parse(file_.arguments(slice.arguments));
    return arguments_.integer("correlation");
  }

  /// Tools that shorten a GPU trace remove its flows. A task and its call still have the same correlation.
  void index_runtime_calls(std::span<const RowKey> task_rows) {
    const auto has_calls = [&](const Lane& lane) {
      return std::ranges::any_of(lane.facts.by_name, [&](const auto& total) {
        return role_of_category(file_.text(total.second.category)) == Role::kRuntime;
      });
    };
    for_each_in_order<SliceItem>(
        file_, timeline_.rows_where(has_calls), [&](RowKey row, const SliceItem& slice) {
          if (stacks_.event_of(slice) != HostEvent::kRuntimeCall) return;
          if (const std::optional<std::int64_t> correlation = correlation_of(slice))
            by_correlation_[*correlation] =
                stacks_.launch_at({slice.start_ns, row.series, row.depth, slice.start_ns});
        });
    // One call can launch a whole graph.
    if (!by_correlation_.empty())
      for_each_in_order<SliceItem>(file_, task_rows, [&](RowKey, const SliceItem& task) {
        link_count_ += launch_by_correlation(task).host_ns() ? 1 : 0;
      });
  }

  Launch launch_by_correlation(const SliceItem& slice) {
    if (by_correlation_.empty()) return {};
    const auto launch = by_correlation_.find(correlation_of(slice).value_or(-1));
    return launch == by_correlation_.end() ? Launch() : launch->second;
  }

  Launch take_launch(RowKey row, const SliceItem& slice) {
    const std::tuple place(slice.start_ns, row.series, row.depth);
    Launch launch;
    while (!links_.empty() && links_.front().place() <= place) {
      if (const TaskLink link = links_.pop_front(); link.place() == place) launch.complete_with(link.launch);
    }
    return launch;
  }

  DeviceEvent event_of(std::int64_t lane, const SliceItem& slice) {
    const Role role = timeline_.lanes()[lane].role;
    const auto [event, is_new] =
        events_.try_emplace(slice.name << 32 | slice.category << 4 | static_cast<int>(role));
    if (is_new) event->second = device_event_of(role, file_.text(slice.category), file_.text(slice.name));
    return event->second;
  }

  std::int64_t count_tasks() {
    std::int64_t count = 0;
    for (std::int64_t id = 0; id < std::ssize(timeline_.lanes()); ++id) {
      if (!has_tasks(timeline_.lanes()[id])) continue;
      for (const auto& [name, total] : timeline_.lanes()[id].facts.by_name)
        count += event_of(id, {.name = name, .category = total.category}) == DeviceEvent::kControl
                     ? 0
                     : total.count;
    }
    return count;
  }

  /// The device may run steps behind the host, so a task's own start is the last resort. It then counts for
  /// all tasks, because a few launches would put the steps out of order. Among tasks with launches, one
  /// without was launched before the capture began, or together with the task before it.
  std::optional<std::int64_t> step_of(const DeviceTask& task) {
    if (!knows_most_launches_) return marks_.step_at(task.slice.start_ns);
    std::optional<std::int64_t>& last_step = last_steps_[timeline_.device_of(task.lane)];
    if (const std::optional<std::int64_t> host_ns = task.launch.host_ns())
      last_step = marks_.step_at(*host_ns);
    return last_step;
  }

  TimelineWriter& timeline_;
  RankWriter& file_ = timeline_.file();
  const StepMarks& marks_;
  HostStacks stacks_;
  Sorter<TaskLink> links_;
  std::int64_t link_count_ = 0;
  bool knows_most_launches_ = false;
  SliceArguments arguments_;
  std::unordered_map<std::int64_t, Launch> by_correlation_;
  std::unordered_map<std::int64_t, DeviceEvent> events_;  // by name, category and role
  std::map<std::optional<std::int64_t>, std::optional<std::int64_t>> last_steps_;  // by device
};

}  // namespace

bool for_each_task(TimelineWriter& timeline, const StepMarks& marks, const SortOptions& sorting,
                   const std::function<void(const DeviceTask&)>& visit) {
  return TaskJoiner(timeline, marks, sorting).join(visit);
}

}  // namespace ascendtool::profile
