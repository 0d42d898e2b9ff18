// What `compare` says of the cause of an error, with a golden and without.

#include <algorithm>
#include <cmath>

#include "base/non_finite.h"
#include "cli/diagnosis_fixture.h"

namespace ascendtool::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const Change kGainOfTwoPercent = [](std::int64_t, double value) { return 1.02 * value; };

TEST_F(Diagnosis, NamesEachCauseOfASmallFaultInBFloat16) {
  EXPECT_EQ(answer({}), "none");
  EXPECT_EQ(result()["replay"]["replayed"], 3);
  EXPECT_EQ(answer({.product = kGainOfTwoPercent}), "Functional.linear.0.forward kernel gain");
  EXPECT_EQ(result()["module"], "block.first");
  EXPECT_NEAR(result()["pattern"]["factor"].get<double>(), 1.02, 0.002);
  EXPECT_EQ(answer({.product = kGainOfTwoPercent}, "--tolerance 0.03"), "none");
  EXPECT_EQ(answer({.weight = kGainOfTwoPercent}), "Functional.linear.0.forward weights gain");
  EXPECT_EQ(answer({.between = kGainOfTwoPercent}), fmt::format("{} between gain", kBlock));
  EXPECT_THAT(result()["explanation"], HasSubstr("before it calls block.second (Linear)"));
  EXPECT_EQ(answer({.scale = "0.52"}), "Tensor.mul.0.forward arguments gain");
  EXPECT_THAT(result()["explanation"], HasSubstr("input.1 is 0.52 in the target and 0.5 in the golden"));
  EXPECT_EQ(answer({.input = [](std::int64_t, double x) { return x + 1; }}),
            fmt::format("{} inputs -", kBlock));
  EXPECT_EQ(result()["verdict"], "inputs_differ");
}

TEST_F(Diagnosis, SmallValuesThatAreUnrelatedAreNoGain) {
  const auto other = [](std::int64_t i, double) { return 0.1 * std::sin(static_cast<double>(i * i)); };
  EXPECT_EQ(answer({.product = other}), "Functional.linear.0.forward kernel -");
  EXPECT_EQ(answer({.product = [](std::int64_t, double x) { return x / 100; }}),
            "Functional.linear.0.forward kernel gain");
}

TEST_F(Diagnosis, RecognisesAWeightThatIsTransposedOrPermuted) {
  const Array right = std::get<Array>(block(ElementType::kFloat32).front().inputs[1]);
  EXPECT_EQ(answer({.weight = [&](std::int64_t i, double) { return right[i % 32 * 32 + i / 32]; }}),
            "Functional.linear.0.forward weights transposed");
  EXPECT_EQ(answer({.weight = [&](std::int64_t i, double) { return right[i < 64 ? i ^ 32 : i]; }}),
            "Functional.linear.0.forward weights permuted");
}

TEST_F(Diagnosis, ANamedNodeIsNeverShownAsAPass) {
  answer({.product = kGainOfTwoPercent});
  EXPECT_THAT(scratch.read(result()["csv"].get<std::string>()), HasSubstr("the error starts here"));
  ASSERT_EQ(run("compare -tp target -gp golden -o out --fail-on divergence"), 1) << last;
  EXPECT_THAT(last.out, HasSubstr("linear in block.first computes wrongly from its own inputs: all values "
                                  "are about 2.0% too large."));
  answer({.weight = kGainOfTwoPercent});
  ASSERT_EQ(run("compare -tp target -gp golden -o out"), 0) << last;
  EXPECT_THAT(last.out, HasSubstr("they count the named node as a pass"));
}

TEST_F(Diagnosis, ARightKernelThatMagnifiesRoundingIsInnocentUnlessItOverflows) {
  const auto difference = [](ElementType type, double size) {
    Dice dice(2);
    const Array base = random_array(dice, {300}, ElementType::kFloat32).changed([&](std::int64_t, double x) {
      return size * (x + 5);
    });
    const Array near =
        base.changed([&](std::int64_t, double x) { return x * (1 + 0.01 * dice.bell()); }).as(type);
    const Array x = base.as(type);
    return std::vector<TensorCall>{
        {"Torch.sub.0.forward", "", {near, x}, {near.changed([&](std::int64_t i, double value) {
           return value - x[i];
         })}},
        {"Torch.square.0.forward", "", {x}, {x.changed([&](std::int64_t, double value) {
           return type == ElementType::kFloat16 && value > 256 ? kInfinity : value * value;
         })}}};
  };
  write_runs(difference(ElementType::kBFloat16, 1), difference(ElementType::kFloat32, 1));
  ASSERT_EQ(compare(), 0) << last;
  EXPECT_EQ(said(), "none");
  write_runs(difference(ElementType::kFloat16, 40), difference(ElementType::kFloat32, 40));
  ASSERT_EQ(compare(), 0) << last;
  EXPECT_EQ(result()["first_divergence"], "Torch.square.0.forward");
}

TEST_F(Diagnosis, RoundingThatAFewTokensMagnifyIsNoFault) {
  const auto noise_in = [](const std::function<bool(std::int64_t)>& is_hit, double size) -> Change {
    return [=](std::int64_t i, double x) { return is_hit(i) ? x * (i % 3 == 0 ? 1 + size : 1 - size) : x; };
  };
  const auto two_tokens = [](std::int64_t i) { return i / 32 % 20 == 7; };
  const auto two_channels = [](std::int64_t i) { return i % 16 == 7; };
  const auto all = [](std::int64_t) { return true; };
  EXPECT_EQ(answer({.between = noise_in(two_tokens, 0.03)}, "--tolerance 0.001"), "none");
  EXPECT_EQ(answer({.between = noise_in(two_tokens, 0.1)}), fmt::format("{} between rows", kBlock));
  EXPECT_EQ(answer({.between = noise_in(two_channels, 0.03)}, "--tolerance 0.001"),
            fmt::format("{} between channels", kBlock));
  EXPECT_EQ(answer({.between = noise_in(all, 0.007)}, "--tolerance 0.001"),
            fmt::format("{} between -", kBlock));
}

TEST_F(Diagnosis, RoundingThatASoftmaxMagnifiesForAFewKeysIsNoFault) {
  const auto calls = [](ElementType type, double row_sum, double noise) {
    Dice dice(4);
    const Array scores = random_array(dice, {64, 32}, ElementType::kFloat32).as(type);
    const Array shares = array_of(
        {64, 32},
        [&](std::int64_t i) {
          const double share = i % 32 < 2 ? 0.35 * (i % 3 == 0 ? 1 + noise : 1 - noise) : 0.01;
          return row_sum * share;
        },
        type);
    return std::vector<TensorCall>{{"Module.scores.Scores.forward.0", "", {}, {scores}},
                                   {"Module.shares.Shares.forward.0", "", {}, {shares}}};
  };
  const auto answer_for = [&](double row_sum, double noise) {
    write_runs(calls(ElementType::kBFloat16, row_sum, noise), calls(ElementType::kFloat32, row_sum, 0));
    EXPECT_EQ(compare("--tolerance 0.003"), 0) << last;
    return said();
  };
  EXPECT_EQ(answer_for(1, 0.006), "none");
  EXPECT_EQ(answer_for(1, 0.012), "none");
  EXPECT_EQ(answer_for(2, 0.006), "Module.shares.Shares.forward.0 unknown channels");
  EXPECT_EQ(answer_for(1, 0.03), "Module.shares.Shares.forward.0 unknown channels");
}

TEST_F(Diagnosis, TheLargestProbabilitiesMayHaveTheLargestErrors) {
  const auto calls = [](double row_sum, double noise) {
    const Array scores = array_of(
        {64}, [&](std::int64_t i) { return i % 2 == 0 ? 1 + noise / 20 : 1 - noise / 20; },
        ElementType::kFloat32);
    const auto share = [&](std::int64_t i) {
      const double shift = i / 256 >= 8 ? 0 : i / 256 % 2 == 0 ? noise : -noise;
      return row_sum * (i % 256 == 0 ? 0.5 + shift : i % 256 == 1 ? 0.5 - shift : 0);
    };
    return std::vector<TensorCall>{
        {"Module.scores.Scores.forward.0", "", {}, {scores}},
        {"Module.shares.Shares.forward.0", "", {}, {array_of({1024, 256}, share, ElementType::kFloat32)}}};
  };
  for (const double row_sum : {1, 2}) {
    write_runs(calls(row_sum, 0.04), calls(row_sum, 0));
    ASSERT_EQ(compare(), 0) << last;
    EXPECT_EQ(said(), row_sum == 1 ? "none" : "Module.shares.Shares.forward.0 unknown channels");
  }
}

TEST_F(Diagnosis, AnotherOperatorOrAMissingBiasIsNotClearedByItsOwnReplay) {
  Dice dice(3);
  const Array x = random_array(dice, {20, 16});
  const Array weight = random_array(dice, {16, 16});
  const Array bias = random_array(dice, {16});
  const Array product = linear_of(x, weight);
  write_runs({{kFirst, "", {x}, {product}, {{"weight", weight}}}},
             {{kFirst,
               "",
               {x},
               {product.changed([&](std::int64_t i, double y) { return y + bias[i % 16]; })},
               {{"weight", weight}, {"bias", bias}}}});
  ASSERT_EQ(compare(), 0) << last;
  EXPECT_THAT(result()["explanation"], HasSubstr("parameters.bias is absent in the target"));
  write_runs({{"Module.act.ReLU.forward.0", "", {x}, {x.changed([](std::int64_t, double v) {
                 return std::max(v, 0.0);
               })}}},
             {{"Module.act.Tanh.forward.0", "", {x}, {x.changed([](std::int64_t, double v) {
                 return std::tanh(v);
               })}}});
  ASSERT_EQ(compare("-lm"), 0) << last;
  EXPECT_EQ(result()["first_divergence"], "Module.act.ReLU.forward.0");
}

TEST_F(Diagnosis, AnArgumentOnOneSideOrInAnotherShapeIsNotClearedEither) {
  Dice dice(3);
  const Array x = random_array(dice, {16, 16});
  const Array y = random_array(dice, {16});
  const auto sum = [&](double alpha, const Shape& shape, const Named& keywords) {
    const Array output = x.changed(
        [&](std::int64_t i, double value) { return value + alpha * y[shape[0] == 1 ? i % 16 : i / 16]; });
    return std::vector<TensorCall>{
        {"Torch.abs.0.forward", "", {x}, {x.changed([](std::int64_t, double v) { return std::fabs(v); })}},
        {"Torch.add.0.forward", "", {x, Array{shape, y.values}}, {output}, {}, keywords}};
  };
  write_runs(sum(1, {1, 16}, {}), sum(4, {1, 16}, {{"alpha", "4"}}));
  ASSERT_EQ(compare(), 0) << last;
  EXPECT_THAT(result()["explanation"], HasSubstr("input.alpha is absent in the target and 4 in the golden"));
  write_runs(sum(1, {16, 1}, {}), sum(1, {1, 16}, {}));
  ASSERT_EQ(compare(), 0) << last;
  EXPECT_THAT(result()["explanation"], HasSubstr("input.1 is a tensor of shape [16, 1] in the target"));
}

TEST_F(Diagnosis, FindsAWrongKernelWithoutAGolden) {
  answer({});
  ASSERT_EQ(alone("--fail-on divergence,error"), 0) << last;
  EXPECT_THAT(last.out, HasSubstr("No wrong kernel"));
  EXPECT_THAT(last.out, HasSubstr("Replayed 3 of 3 calls."));
  EXPECT_EQ(alone("--fail-on unmatched"), 1) << last;

  answer({.product = [](std::int64_t i, double value) { return i % 32 == 9 ? 0 : value; }});
  ASSERT_EQ(alone("--json --fail-on divergence"), 1) << last;
  EXPECT_EQ(said(), "Functional.linear.0.forward kernel channels");
  EXPECT_THAT(result()["pattern"]["channels"], ElementsAre(9));
  EXPECT_THAT(table().column("Result"), ElementsAre("error", "pass", "pass"));
}

TEST_F(Diagnosis, WithoutAGoldenItSaysWhatItCouldNotCheck) {
  answer({});
  scratch.write("target/dump_tensor_data/Functional.linear.1.forward.input.1.pt", "damaged");
  ASSERT_EQ(alone(), 3) << last;
  EXPECT_EQ(result()["inconclusive"], true);
  EXPECT_EQ(result()["replay"]["not_replayed"]["linear"], 1);
  EXPECT_EQ(alone("--fail-on divergence"), 1) << last;

  Dice dice(4);
  const Array x = random_array(dice, {50});
  write_runs({{"Torch.cumsum.0.forward", "", {x}, {random_array(dice, {50})}}}, {});
  ASSERT_EQ(alone("--fail-on divergence"), 1) << last;
  EXPECT_THAT(last.out, HasSubstr("Inconclusive: only 0 of 1 call could be replayed."));

  write("target", chain({1}));
  alone();
  EXPECT_TRUE(refused("has no tensors to replay"));
}

TEST_F(Diagnosis, AFusedCallOfTheNpuIsOnlyASuspectWithoutAGolden) {
  Dice dice(4);
  const Array x = random_array(dice, {300});
  const auto silu = [&](double gain) {
    return std::vector<TensorCall>{
        {"NPU.npu_silu.0.forward", "", {x}, {x.changed([&](std::int64_t, double v) {
           return gain * v / (1 + std::exp(-v));
         })}}};
  };
  write_runs(silu(1.02), silu(1));
  ASSERT_EQ(alone(), 0) << last;
  EXPECT_EQ(said(), "none");
  EXPECT_EQ(result()["inconclusive"], true);
  EXPECT_THAT(result()["suspects"], ElementsAre("NPU.npu_silu.0.forward"));
  ASSERT_EQ(compare(), 0) << last;
  EXPECT_EQ(said(), "NPU.npu_silu.0.forward kernel gain");
  write_runs(silu(1.5), silu(1.5));
  ASSERT_EQ(compare(), 0) << last;
  EXPECT_EQ(result()["suspects"].size(), 0U);
}

TEST_F(Diagnosis, TrainingMayMoveAWeightThatStartedAtZero) {
  for (const double size : {1e-4, 1.0}) {
    for (const std::string side : {"target", "golden"}) {
      const double scale = side == "target" ? 1.2 : 1;
      const std::string weight =
          tensor_item({size * scale, -size, 0, 2 * size * scale, "torch.float32", "[2, 2]"});
      write(side + "/step1/rank0",
            {{layer(0), "", forward_entry(scaled(1), scaled(1), weight)},
             {"Module.l0.Linear.backward.0", "", backward_entry(scaled(1), scaled(1))}});
    }
    ASSERT_EQ(compare(), 0) << last;
    EXPECT_EQ(said(), size < 1 ? "none" : layer(0) + " weights -");
  }
}

TEST_F(Diagnosis, SaysWhyErrorsAreCountedWithoutADivergence) {
  const auto calls = [](const std::string& value) {
    return Calls{{layer(0), "", forward_entry(scaled(1) + "," + scalar_item("int", value), scaled(1))}};
  };
  write_both(calls("1"), calls("2"));
  ASSERT_EQ(run("compare -tp target -gp golden -o out"), 0) << last;
  EXPECT_THAT(last.out, HasSubstr("msprobe's rules still count 1 error: the values differ (1)."));
}

}  // namespace
}  // namespace ascendtool::test
