#include "profile/analysis/task_index.h"

#include <algorithm>
#include <cstdlib>
#include <ranges>

#include "profile/model/numbers.h"

namespace ascendtool::profile {

TaskIndex::TaskIndex(const SortOptions& sorting)
    : folder_(sorting.folder), max_recent_((sorting.max_records / 16 / kPageTasks + 1) * kPageTasks) {}

void TaskIndex::add(const DeviceTask& task) {
  if (recent_.size() == max_recent_) {
    if (!file_) file_.emplace(folder_);
    file_->append(std::as_bytes(std::span(recent_)));
    spilled_ += recent_.size();
    recent_.clear();
  }
  if (recent_.size() % kPageTasks == 0) page_starts_ns_.push_back(task.slice.start_ns);
  recent_.push_back({task.slice.start_ns, task.slice.dur_ns, task.step, task.launch});
}

const TaskIndex::Task& TaskIndex::task_at(std::size_t index) {
  if (index >= spilled_) return recent_[index - spilled_];
  if (page_.empty() || page_number_ != index / kPageTasks) {
    page_number_ = index / kPageTasks;
    page_.resize(kPageTasks);
    file_->read(page_number_ * kPageTasks * sizeof(Task), std::as_writable_bytes(std::span(page_)));
  }
  return page_[index % kPageTasks];
}

std::optional<TaskIndex::Task> TaskIndex::find(std::int64_t start_ns, std::int64_t dur_ns) {
  // More tasks than this never start within the table's error, except in a damaged file.
  constexpr std::size_t kMaxCandidates = 64;
  const std::int64_t earliest_ns = start_ns - kTableErrorNs;
  const std::size_t pages_before =
      std::ranges::lower_bound(page_starts_ns_, earliest_ns) - page_starts_ns_.begin();
  const std::size_t size = spilled_ + recent_.size();
  const auto page = std::views::iota((std::max<std::size_t>(pages_before, 1) - 1) * kPageTasks,
                                     std::min(pages_before * kPageTasks, size));
  const std::size_t first =
      *page.begin() +
      static_cast<std::size_t>(std::ranges::partition_point(
                                   page, [&](std::size_t i) { return task_at(i).start_ns < earliest_ns; }) -
                               page.begin());
  std::optional<Task> best;
  std::int64_t best_error_ns = kTableErrorNs + 1;
  for (std::size_t i = first; i < std::min(size, first + kMaxCandidates) && best_error_ns > 0; ++i) {
    const Task& task = task_at(i);
    if (task.start_ns > start_ns + kTableErrorNs) break;
    const std::int64_t error_ns =
        std::max(std::abs(task.start_ns - start_ns), std::abs(task.dur_ns - dur_ns));
    if (error_ns < best_error_ns) std::tie(best, best_error_ns) = std::pair(task, error_ns);
  }
  return best;
}

}  // namespace ascendtool::profile
