#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "accuracy/replay/replay.h"

namespace ascendtool::replay {

/// The values are in order of severity.
enum class Outcome : std::uint8_t {
  kPasses,
  /// The call is neither cleared nor accused: only a sample of it was checked, or all calls of its kind are
  /// a few roundings off.
  kOpen,
  kSuspect,  ///< it fails, but nothing shows that the formula is right for it
  kFails,
};

struct Judgement {
  Outcome outcome = Outcome::kPasses;
  double residual = 0;
  double limit = 0;
  bool has_guessed_settings = false;
  metrics::ErrorPattern pattern;
  std::string other_setting;  ///< as in Replay
};

/// Judges the replays of all calls of one kind in a run, since each is the others' yardstick. Each replay
/// must have a residual. A call has no judgement if its kind shows that the formula does not describe it.
std::vector<std::optional<Judgement>> judge_kind(std::span<const Replay* const> replays);

}  // namespace ascendtool::replay
