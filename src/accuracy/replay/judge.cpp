#include "accuracy/replay/judge.h"

#include <algorithm>

#include "base/median.h"

namespace ascendtool::replay {
namespace {

/// A residual passes up to this many roundings. One that its kind shares passes up to the second number.
constexpr double kAlwaysRight = 4;
constexpr double kRightIfShared = 6;
/// Kernels may approximate a function this coarsely in any type, and nobody would call that a fault.
constexpr double kLeastLimit = 0.001;
constexpr double kLeastSharedLimit = 0.004;
/// A call stands out from its kind at this many times their median.
constexpr double kStandsOut = 3;

double own_limit(const Replay& replay) { return std::max(kAlwaysRight * replay.rounding, kLeastLimit); }

double shared_limit(const Replay& replay) {
  return replay.slack * std::max(kRightIfShared * replay.rounding, kLeastSharedLimit);
}

std::optional<Judgement> judge_call(const Replay& replay, double usual, bool others_fit) {
  const double residual = replay.residual.value_or(0);
  const double limit = std::clamp(kStandsOut * usual, own_limit(replay), shared_limit(replay));
  if (residual <= limit) {
    const bool is_cleared = residual <= own_limit(replay) && !replay.is_partial;
    return Judgement{is_cleared ? Outcome::kPasses : Outcome::kOpen, residual, limit};
  }
  const bool is_trusted =
      replay.trust == Trust::kCertain || (replay.trust == Trust::kIfOthersFit && others_fit);
  if (!is_trusted && !others_fit && replay.has_guessed_formula) return std::nullopt;
  return Judgement{is_trusted ? Outcome::kFails : Outcome::kSuspect,
                   residual,
                   limit,
                   replay.has_guessed_settings,
                   replay.pattern,
                   replay.other_setting};
}

}  // namespace

std::vector<std::optional<Judgement>> judge_kind(std::span<const Replay* const> replays) {
  std::vector<double> residuals;
  residuals.reserve(replays.size());
  for (const Replay* replay : replays) residuals.push_back(replay->residual.value_or(0));
  const double usual = lower_median(residuals);
  std::vector<std::optional<Judgement>> judgements;
  judgements.reserve(replays.size());
  for (const Replay* replay : replays)
    judgements.push_back(judge_call(*replay, usual, usual <= shared_limit(*replay)));
  return judgements;
}

}  // namespace ascendtool::replay
