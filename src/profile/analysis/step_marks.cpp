#include "profile/analysis/step_marks.h"

#include <algorithm>
#include <unordered_map>

#include "profile/store/row_cursor.h"

namespace ascendtool::profile {
namespace {

/// The marks lie near the top of a lane, so the search ends as soon as it has them all.
void add_marks_of_lane(RankWriter& file, std::int64_t id, const Lane& lane, std::vector<StepMark>& marks) {
  std::unordered_map<std::int64_t, std::int64_t> numbers;
  std::int64_t missing = 0;
  for (const auto& [name, total] : lane.facts.by_name) {
    if (const std::optional<std::int64_t> number = step_number_of(file.text(name))) {
      numbers[name] = *number;
      missing += total.count;
    }
  }
  for (std::int64_t depth = 0; depth < lane.facts.depths && missing > 0; ++depth) {
    for (RowCursor<SliceItem> row(file, {id, depth}); !row.empty() && missing > 0;) {
      const SliceItem slice = row.pop_front();
      const auto number = numbers.find(slice.name);
      if (number == numbers.end()) continue;
      marks.push_back({number->second, slice.start_ns, slice.last_ns()});
      --missing;
    }
  }
}

}  // namespace

StepMarks::StepMarks(std::vector<StepMark> marks) {
  std::ranges::sort(
      marks, {}, [](const StepMark& mark) { return std::tuple(mark.start_ns, mark.number, -mark.end_ns); });
  for (const StepMark& mark : marks) {
    if (marks_.empty() || mark.number > marks_.back().number) marks_.push_back(mark);
  }
}

const StepMark* StepMarks::find(std::optional<std::int64_t> number) const {
  const auto mark = std::ranges::lower_bound(marks_, number.value_or(0), {}, &StepMark::number);
  return mark != marks_.end() && mark->number == number ? &*mark : nullptr;
}

std::optional<std::int64_t> StepMarks::step_at(std::int64_t ns) const {
  const auto next = std::ranges::upper_bound(marks_, ns, {}, &StepMark::start_ns);
  if (next == marks_.begin() || ns > marks_.back().end_ns) return std::nullopt;
  return std::prev(next)->number;
}

std::vector<StepMark> find_step_marks(TimelineWriter& timeline) {
  std::vector<StepMark> marks;
  for (std::int64_t id = 0; id < std::ssize(timeline.lanes()); ++id) {
    const Lane& lane = timeline.lanes()[id];
    if (lane.role == Role::kFramework) add_marks_of_lane(timeline.file(), id, lane, marks);
  }
  return marks;
}

}  // namespace ascendtool::profile
