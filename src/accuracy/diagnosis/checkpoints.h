#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "accuracy/diagnosis/comparison.h"

namespace ascendtool::diagnosis {

/// A moment of a run at which some tensors can be judged: when a step begins, or when it ends.
struct Checkpoint {
  StepIndex step = kNoStep;
  bool is_start = false;
  std::uint32_t first = 0;
  std::uint32_t count = 0;
};

/// Puts the pairs that are evidence in the order of time. A module's inputs come before all that it calls,
/// and its outputs after.
class Checkpoints {
 public:
  explicit Checkpoints(const Comparison& comparison);

  std::vector<Checkpoint> all;  ///< Every step has an end, even without pairs.

  /// Returns positions in the comparison's pairs.
  std::span<const std::uint32_t> pairs_at(const Checkpoint& checkpoint) const {
    return std::span(pairs_).subspan(checkpoint.first, checkpoint.count);
  }

 private:
  std::vector<std::uint32_t> pairs_;
};

}  // namespace ascendtool::diagnosis
