#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "profile/store/timeline_writer.h"

namespace ascendtool::profile {

/// Holds the time that the host spent in one step. The device may do the step's work much later.
struct StepMark {
  std::int64_t number = 0;
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
};

/// Holds marks whose starts and numbers both rise.
class StepMarks {
 public:
  StepMarks() = default;
  /// The marks may come in any order. One whose number does not rise is left out.
  explicit StepMarks(std::vector<StepMark> marks);

  const std::vector<StepMark>& all() const { return marks_; }
  bool empty() const { return marks_.empty(); }
  /// Returns null if there is no such step.
  const StepMark* find(std::optional<std::int64_t> number) const;
  /// Returns the last step that had begun at this time, unless all steps had ended.
  std::optional<std::int64_t> step_at(std::int64_t ns) const;

 private:
  std::vector<StepMark> marks_;
};

/// Returns the `ProfilerStep#N` slices of the host. The timeline's events must have been written.
std::vector<StepMark> find_step_marks(TimelineWriter& timeline);

}  // namespace ascendtool::profile
