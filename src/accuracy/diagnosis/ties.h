#pragma once

#include <optional>
#include <vector>

#include <string_view>
#include "accuracy/diagnosis/comparison.h"
#include "base/parallel/workers.h"

namespace ascendtool::diagnosis {

/// Returns whether a module's path, or a file's name, is that of the router of a mixture of experts.
bool is_router_name(std::string_view name);

/// The step at which the two sides first chose differently.
struct Tie {
  Choice kind = Choice::kNone;
  StepIndex step = kNoStep;
};

/// Where two experts or two tokens score nearly alike, rounding decides between them. That is no fault, and
/// what depends on it is no evidence. This follows such choices through a run.
class TieWatch {
 public:
  TieWatch(const Comparison& comparison, Workers& workers) : comparison_(comparison), workers_(workers) {}

  const std::optional<Tie>& first() const { return first_; }
  /// Returns whether the two sides work on different tokens from here on.
  bool have_tokens_parted() const { return have_tokens_parted_; }

  /// Call this for each pair in its turn, after it was judged. `is_exact` says that no float has differed
  /// yet.
  void watch(const Pair& pair, bool is_exact);

  /// Returns whether a step works on what the two sides chose differently, so that its tensors do not pair
  /// up.
  bool hides(StepIndex step) const;

  /// Returns whether tokens that went to other experts explain the jump of a pair. It may open tensors again.
  bool explains(std::size_t pair);

  /// Returns whether a step is one of the experts of the last router.
  bool is_routed(StepIndex step) const {
    return router_ && step > router_->step && step < router_->routed_end;
  }

 private:
  struct Router {
    StepIndex step = kNoStep;
    StepIndex routed_end = kNoStep;
    bool has_parted = false;
  };

  bool find_tie_in_scores();
  void record(Choice kind, StepIndex step);

  const Comparison& comparison_;
  Workers& workers_;
  std::optional<Tie> first_;
  std::optional<Router> router_;
  std::vector<std::size_t> unread_scores_;  // of the routers so far
  StepIndex possible_tie_ = kNoStep;        // the last of them whose scores rank the experts differently
  bool has_routing_parted_ = false;
  bool have_tokens_parted_ = false;
};

}  // namespace ascendtool::diagnosis
