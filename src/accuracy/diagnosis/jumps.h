#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "accuracy/diagnosis/checkpoints.h"
#include "base/parallel/workers.h"

// Healthy error grows with depth, past any fixed threshold. So a tensor is judged by how far its error rises
// above all that came before it. docs/diagnosis.md states the rule.

namespace ascendtool::diagnosis {

/// The largest finite errors of the tensors so far, in each of the ways of looking at an error.
struct ErrorLevel {
  double error = 0;
  double norm_change = 0;
  double peak = 0;

  void raise_to(const Pair& pair);
};

/// How much error the run has for no other reason than its arithmetic.
struct NoiseFloor {
  double value = 0;
  bool is_quantised = false;  ///< known from types and names, or seen in the errors
};

/// Returns whether a jump in statistics may only be the effect of a fault in an earlier step. `follows_trace`
/// says that earlier statistics showed some fault.
bool may_come_from_earlier(const Pair& pair, const ErrorLevel& earlier, bool follows_trace);

class JumpRule {
 public:
  /// A `tolerance` replaces the floor that the run's own errors would give.
  JumpRule(const Comparison& comparison, const Checkpoints& checkpoints, std::optional<double> tolerance,
           Workers& workers);

  const NoiseFloor& floor() const { return floor_; }

  /// `checkpoint` is a position in the checkpoints, and `position` that of one of its pairs of floats.
  bool jumps(std::size_t checkpoint, std::size_t position, const ErrorLevel& earlier);

  /// Returns whether statistics that do not jump still show that there is a fault here or earlier.
  bool shows_some_fault(const Pair& pair, const ErrorLevel& earlier) const;

 private:
  /// Returns the largest error that would be no jump, in a large tensor and whatever its shape.
  double limit_after(double earlier, bool is_gradient, bool is_estimate) const;
  bool leaps_from_its_neighbours(std::size_t checkpoint, std::size_t position, const ErrorLevel& earlier);
  bool is_magnified_noise(std::size_t position, const ErrorLevel& earlier) const;
  bool statistics_jump(const Pair& pair, const ErrorLevel& earlier, double factor) const;
  bool has_new_shape(std::size_t position, const ErrorLevel& earlier, double factor) const;
  /// Returns the error that the same step of the other layers would have after the steps before this one.
  double usual_error_at(std::size_t checkpoint, const ErrorLevel& earlier);
  void group_by_role();

  const Comparison& comparison_;
  const Checkpoints& checkpoints_;
  std::optional<double> tolerance_;
  NoiseFloor floor_;
  Workers& workers_;

  // These are filled when the first jump needs them.
  struct Rise {
    std::size_t role = 0;
    double before = 0;
    double factor = 0;
  };
  std::vector<Rise> rises_;                                          // by checkpoint
  std::unordered_map<std::size_t, std::vector<std::size_t>> roles_;  // the checkpoints of each role
};

}  // namespace ascendtool::diagnosis
