#include "accuracy/diagnosis/nan_search.h"

#include <gmock/gmock.h>

namespace ascendtool::diagnosis {
namespace {

using enum NanRole;

StepIndex add_step(Execution& execution, std::optional<bool> input, bool output) {
  const auto step = static_cast<StepIndex>(execution.steps.size());
  execution.steps.emplace_back();
  if (input) execution.add({.step = step, .role = Role::kInput, .is_abnormal = *input});
  execution.add({.step = step, .is_abnormal = output});
  return step;
}

TEST(NanSearch, TellsTheSourceFromItsVictims) {
  Execution execution;
  for (const auto& [input, output] :
       {std::pair(true, false), {false, false}, {false, true}, {true, true}, {false, true}})
    add_step(execution, input, output);
  const NanTrace trace = trace_nans(execution);
  EXPECT_THAT(trace.roles, testing::ElementsAre(kAbsorbs, kNone, kCreates, kPassesOn, kCreates));
  EXPECT_EQ(trace.first_source, 2);
}

TEST(NanSearch, OnlyTheOutputThatFeedsAStepStandsInForItsInput) {
  Execution execution;
  const StepIndex split = add_step(execution, std::nullopt, false);
  execution.add({.step = split, .index = 1, .is_abnormal = true});
  for (const int output : {0, 1}) {
    const StepIndex step = add_step(execution, std::nullopt, true);
    execution.steps[step].producers = {{split, output}};
  }
  EXPECT_THAT(trace_nans(execution).roles, testing::ElementsAre(kCreates, kCreates, kPassesOn));
}

}  // namespace
}  // namespace ascendtool::diagnosis
