#include "accuracy/replay/judge.h"

#include <gmock/gmock.h>

namespace ascendtool::replay {
namespace {

using testing::ElementsAre;
using enum Outcome;

/// The residuals are counted in roundings of bfloat16.
std::vector<std::optional<Outcome>> outcomes_of(const std::vector<double>& roundings,
                                                Trust trust = Trust::kCertain, bool is_guess = false) {
  const double rounding = rounding_of(ElementType::kBFloat16);
  std::vector<Replay> replays;
  replays.reserve(roundings.size());
  std::vector<const Replay*> pointers;
  pointers.reserve(roundings.size());
  for (const double count : roundings)
    pointers.push_back(
        &replays.emplace_back(Replay{count * rounding, rounding, 1, trust, false, false, is_guess}));
  std::vector<std::optional<Outcome>> outcomes;
  for (const auto& judged : judge_kind(pointers))
    outcomes.push_back(judged ? std::optional(judged->outcome) : std::nullopt);
  return outcomes;
}

TEST(ReplayJudge, AResidualThatAllCallsShareIsTheKernelsIfItIsSmall) {
  EXPECT_THAT(outcomes_of({1, 1, 3.9, 5}), ElementsAre(kPasses, kPasses, kPasses, kFails));
  EXPECT_THAT(outcomes_of({5, 5, 5.5}), ElementsAre(kOpen, kOpen, kOpen));
  EXPECT_THAT(outcomes_of({12, 12}), ElementsAre(kFails, kFails));
}

TEST(ReplayJudge, AGuessedFormulaMustFitTheOtherCalls) {
  EXPECT_THAT(outcomes_of({1, 1, 50}, Trust::kIfOthersFit), ElementsAre(kPasses, kPasses, kFails));
  EXPECT_THAT(outcomes_of({1, 50, 50}, Trust::kIfOthersFit, true),
              ElementsAre(kPasses, std::nullopt, std::nullopt));
  EXPECT_THAT(outcomes_of({1, 1, 50}, Trust::kIfGoldenFits), ElementsAre(kPasses, kPasses, kSuspect));
  EXPECT_THAT(outcomes_of({50}, Trust::kIfOthersFit), ElementsAre(kSuspect));
}

}  // namespace
}  // namespace ascendtool::replay
