#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "accuracy/diagnosis/comparison.h"
#include "base/parallel/workers.h"

namespace ascendtool::diagnosis {

/// Returns whether a module's path, or a file's name, is that of the router of a mixture of experts.
bool is_router_name(std::string_view name);

/// The step at which the two sides first chose differently.
struct Tie {
  Choice kind = Choice::kNone;
  StepIndex step = kNoStep;
  std::optional<std::size_t> tokens;  ///< for sampling, the pair that holds them
};

/// Where two experts or two tokens score nearly alike, rounding decides between them. That is no fault, and
/// what depends on it is no evidence. This follows such choices through a run.
class TieWatch {
 public:
  TieWatch(const Comparison& comparison, Workers& workers)
      : comparison_(comparison),
        workers_(workers),
        have_tokens_parted_(comparison.generation.have_tokens_parted) {}

  const std::optional<Tie>& first() const { return first_; }
  /// Returns whether the two sides work on different tokens from here on.
  bool have_tokens_parted() const { return have_tokens_parted_; }

  /// Call this before a step's pairs are judged. `earlier` is the largest forward error so far.
  void begin(StepIndex step, double earlier);
  /// Call this after a step's results were judged.
  void finish(StepIndex step, double earlier);

  /// Returns whether a step works on what the two sides chose differently, so that its tensors do not pair
  /// up.
  bool hides(StepIndex step) const;
  /// Returns whether a step is hidden because its tokens went to other experts.
  bool is_rerouted(StepIndex step) const;
  /// Returns whether some of the calls inside a step were hidden.
  bool ends_hidden_block(StepIndex step) const {
    return router_ && router_->is_hiding && step == router_->routed_end;
  }

  /// Returns whether tokens that went to other experts explain the jump of a pair. It may open tensors again.
  bool explains(std::size_t pair, double earlier);

  /// Returns whether a step is one of the experts of the last router.
  bool is_routed(StepIndex step) const {
    return router_ && step > router_->step && step < router_->routed_end;
  }

 private:
  struct Router {
    StepIndex step = kNoStep;
    StepIndex routed_end = kNoStep;
    bool chose_differently = false;
    bool is_hiding = false;  // a step has used the choice
  };

  bool find_tie();
  bool fits_other_routing(std::size_t pair, double earlier) const;
  void start_hiding();
  void record(Choice kind, StepIndex step, std::optional<std::size_t> tokens = std::nullopt);

  const Comparison& comparison_;
  Workers& workers_;
  std::optional<Tie> first_;
  std::optional<Router> router_;
  std::vector<std::size_t> unread_scores_;  // of the routers so far
  StepIndex possible_tie_ = kNoStep;        // the last router that chose or ranked the experts differently
  StepIndex resized_expert_ = kNoStep;      // the last one that got more or fewer tokens after a tie
  bool has_routing_parted_ = false;
  bool have_tokens_parted_;
};

}  // namespace ascendtool::diagnosis
