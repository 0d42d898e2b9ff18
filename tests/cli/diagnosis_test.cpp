// What `compare` says of the cause of an error, with a golden and without.

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <functional>

#include <fmt/core.h>
#include "base/non_finite.h"
#include "cli/module_fixture.h"
#include "support/tensor_dumps.h"

namespace ascendtool::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

using Change = std::function<double(std::int64_t, double)>;

double unchanged(std::int64_t, double value) { return value; }

/// Where a run of `block` goes wrong.
struct Mistake {
  Change input = unchanged;
  Change weight = unchanged;
  Change product = unchanged;
  Change between = unchanged;
  std::string scale = "0.5";
};

class Diagnosis : public ModuleFixture {
 protected:
  static constexpr const char* kBlock = "Module.block.Block.forward.0";
  static constexpr const char* kFirst = "Module.block.first.Linear.forward.0";
  static constexpr const char* kSecond = "Module.block.second.Linear.forward.0";

  /// Two linear layers with a multiplication and some code that is not dumped between them.
  static std::vector<TensorCall> block(ElementType type, const Mistake& mistake = {}) {
    Dice dice(5);
    const Array input = random_array(dice, {1, 40, 32}).as(type).changed(mistake.input);
    const Array first = random_array(dice, {32, 32}).as(type).changed(mistake.weight);
    const Array second = random_array(dice, {32, 32}).as(type);
    const Array product = linear_of(input, first).changed(mistake.product);
    const Array halved =
        product.changed([&](std::int64_t, double x) { return x * std::stod(mistake.scale); });
    const Array given = halved.changed(mistake.between);
    const Array output = linear_of(given, second);
    return {{"Functional.linear.0.forward", kFirst, {input, first}, {product}},
            {kFirst, kBlock, {input}, {product}, {{"weight", first}}},
            {"Tensor.mul.0.forward", kBlock, {product, mistake.scale}, {halved}},
            {"Functional.linear.1.forward", kSecond, {given, second}, {output}},
            {kSecond, kBlock, {given}, {output}, {{"weight", second}}},
            {kBlock, "", {input}, {output}}};
  }

  void write_runs(const std::vector<TensorCall>& target, const std::vector<TensorCall>& golden) {
    for (const char* side : {"target", "golden"}) std::filesystem::remove_all(scratch.path(side));
    write_tensor_dump(scratch, "target", target);
    write_tensor_dump(scratch, "golden", golden);
  }

  /// Returns "NODE CAUSE PATTERN", or the verdict if no node is named.
  std::string answer(const Mistake& mistake, const std::string& options = "") {
    write_runs(block(ElementType::kBFloat16, mistake), block(ElementType::kFloat32));
    EXPECT_EQ(compare(options), 0) << last;
    return said();
  }

  std::string said() const {
    const nlohmann::json found = result();
    if (found["first_divergence"].is_null()) return found["verdict"];
    return fmt::format("{} {} {}", found["first_divergence"].get<std::string>(),
                       found["cause"].get<std::string>(),
                       found["pattern"].is_null() ? "-" : found["pattern"]["kind"].get<std::string>());
  }

  int alone(const std::string& options = "--json") { return run("compare -tp target -o out " + options); }
};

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
  EXPECT_EQ(answer_for(2, 0.006), "Module.shares.Shares.forward.0 unknown channels");
  EXPECT_EQ(answer_for(1, 0.03), "Module.shares.Shares.forward.0 unknown channels");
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

TEST_F(Diagnosis, ATieHidesOnlyWhatUsesItAndNoNan) {
  const auto calls = [](bool is_target, bool uses_choice, const std::string& result) {
    const std::string chosen = tensor_item({.max = is_target ? 5.0 : 6.0, .dtype = "torch.int64"});
    return Calls{{"Torch.abs.0.forward", "", forward_entry(scaled(1), scaled(is_target ? 1.002 : 1))},
                 {"Torch.topk.0.forward", "", forward_entry("", chosen)},
                 {"Torch.gather.0.forward", "",
                  forward_entry(uses_choice ? chosen : "", is_target ? result : scaled(1))}};
  };
  write_both(calls(true, false, scaled(3)), calls(false, false, ""));
  ASSERT_EQ(compare(), 0) << last;
  EXPECT_EQ(result()["first_divergence"], "Torch.gather.0.forward");
  write_both(calls(true, true, scaled(3)), calls(false, true, ""));
  ASSERT_EQ(compare("--fail-on divergence"), 1) << last;
  EXPECT_EQ(said(), "none");
  EXPECT_EQ(result()["inconclusive"], true);
  write_both(calls(true, true, scaled(kNan)), calls(false, true, ""));
  ASSERT_EQ(compare(), 0) << last;
  EXPECT_EQ(result()["first_divergence"], "Torch.gather.0.forward");
}

TEST_F(Diagnosis, ATieHidesNothingBeyondItsBlock) {
  const auto calls = [](double noise, double index, double later) {
    const std::string chosen = tensor_item({.max = index, .dtype = "torch.int64"});
    return Calls{{"Torch.abs.0.forward", kBlock, forward_entry(scaled(1), scaled(noise))},
                 {"Torch.topk.0.forward", kBlock, forward_entry("", chosen)},
                 {"Torch.gather.0.forward", kBlock, forward_entry(chosen, scaled(index))},
                 {"Tensor.reshape.0.forward", kBlock, ""},
                 {kBlock, "", forward_entry(scaled(1), scaled(noise))},
                 {layer(1), "", forward_entry(scaled(noise), scaled(later))}};
  };
  write_both(calls(1.002, 5, 1.5), calls(1, 9, 1));
  ASSERT_EQ(compare(), 0) << last;
  EXPECT_EQ(result()["first_divergence"], layer(1));
  EXPECT_EQ(result()["parted"]["node"], "Torch.topk.0.forward");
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

/// A router, an expert and the next layer. In float32 the first token goes to the expert, and else the
/// second.
std::vector<TensorCall> routed_layer(ElementType type, const Change& later_fault = unchanged) {
  const bool is_golden = type == ElementType::kFloat32;
  Dice dice(6);
  const Array x = random_array(dice, {64, 32}, ElementType::kFloat32).as(type);
  const Array scores =
      random_array(dice, {64, 4}, ElementType::kFloat32)
          .changed([&](std::int64_t i, double v) { return i < 2 ? 3 + 0.001 * static_cast<double>(i) : v; })
          .as(type);
  const Array chosen =
      array_of({64, 1}, [&](std::int64_t i) { return i == 0 && is_golden ? 1 : 0; }, ElementType::kInt64);
  const Array of_expert = array_of({1, 32}, [&](std::int64_t i) { return x[is_golden ? i : i + 32]; }, type);
  const Array mixed = x.changed([&](std::int64_t i, double v) { return i < 32 && is_golden ? -v : v; });
  return {{"Module.moe.gate.Router.forward.0", "Module.moe.Moe.forward.0", {x}, {scores, chosen}},
          {"Module.moe.experts.0.Expert.forward.0",
           "Module.moe.Moe.forward.0",
           {of_expert},
           {of_expert.changed([](std::int64_t, double v) { return 2 * v; })}},
          {"Module.moe.Moe.forward.0", "", {x}, {mixed}},
          {"Module.next.Next.forward.0", "", {mixed}, {mixed.changed(later_fault)}},
          {"Module.pool.Pool.forward.0", "", {mixed}, {x}}};
}

TEST_F(Diagnosis, ExplainsANearTieInRoutingAndStillSeesALaterFault) {
  const auto as_files = [&](const std::string& folder, const std::vector<TensorCall>& calls) {
    for (std::size_t i = 0; i < calls.size(); ++i) {
      const std::string name = calls[i].name.substr(7, calls[i].name.size() - 17);
      write_array(scratch, fmt::format("{}/{}.0.{}.pt", folder, name, 1'000'000'000'000'000 + i),
                  std::get<Array>(calls[i].outputs[0]));
    }
  };
  as_files("golden_files", routed_layer(ElementType::kFloat32));
  for (const bool is_faulty : {false, true}) {
    const std::vector<TensorCall> target =
        routed_layer(ElementType::kBFloat16, [&](std::int64_t, double v) { return is_faulty ? 1.3 * v : v; });
    write_runs(target, routed_layer(ElementType::kFloat32));
    ASSERT_EQ(compare("--fail-on divergence"), is_faulty ? 1 : 0) << last;
    EXPECT_EQ(result()["first_divergence"],
              is_faulty ? nlohmann::json("Module.next.Next.forward.0") : nlohmann::json());
    EXPECT_EQ(result()["parted"],
              nlohmann::json({{"kind", "routing"}, {"node", "Module.moe.gate.Router.forward.0"}}));

    as_files("target_files", target);
    ASSERT_EQ(run("compare -m target_files -g golden_files -out out --json"), 0) << last;
    EXPECT_EQ(summary()["first_divergence"], is_faulty ? nlohmann::json("next.Next") : nlohmann::json());
    EXPECT_EQ(summary()["parted"]["node"], "moe.gate.Router");
  }
}

TEST_F(Diagnosis, ExplainsTokensThatPartButNotAnotherPrompt) {
  const auto generation = [](double first, double later, double noise = 1,
                             const std::string& later_shape = "[1, 1]") {
    const auto step = [&](int call, const std::string& shape, double token) {
      return Call{fmt::format("Module.model.Model.forward.{}", call), "",
                  forward_entry(tensor_item({token, token, token, token, "torch.int64", shape}),
                                scaled(noise * token))};
    };
    return Calls{step(0, "[1, 8]", first), step(1, later_shape, later)};
  };
  for (const auto& [noise, shape] : {std::pair(1.0, "[1, 1]"), {1.002, "[1, 5]"}}) {
    write_both(generation(5, 97, noise, shape), generation(5, 105, 1, shape));
    ASSERT_EQ(compare(), 0) << last;
    EXPECT_EQ(result()["verdict"], "inputs_differ") << shape;
  }
  write_both(generation(5, 97, 1.002), generation(5, 105));
  ASSERT_EQ(compare(), 0) << last;
  EXPECT_EQ(said(), "none");
  EXPECT_EQ(result()["parted"],
            nlohmann::json({{"kind", "sampling"}, {"node", "Module.model.Model.forward.1"}}));
  write_both(generation(6, 97), generation(5, 105));
  ASSERT_EQ(compare(), 0) << last;
  EXPECT_EQ(result()["verdict"], "inputs_differ");
  EXPECT_EQ(result()["parted"], nullptr);
}

TEST_F(Diagnosis, StatisticsNameNoNodeOnWeakEvidenceButSayWhatToDump) {
  const auto calls = [](double largest) {
    return Calls{chain({1}, "torch.bfloat16").front(),
                 {layer(1), "", forward_entry("", tensor_item({largest, -1, 0, 2, "torch.bfloat16"}))}};
  };
  write_both(calls(1.04), calls(1));
  ASSERT_EQ(compare(), 0) << last;
  EXPECT_EQ(said(), "none");
  EXPECT_THAT(result()["tensor_dump_config"]["tensor"]["list"], ElementsAre(layer(1)));
  for (const auto& [folder, ranks] : {std::pair("proc77", "[]"), {"rank3", "[3]"}}) {
    for (const std::string side : {"t", "g"})
      write(fmt::format("{}{}/step0/{}", side, folder, folder), calls(side == "t" ? 1.04 : 1));
    ASSERT_EQ(run(fmt::format("compare -tp t{} -gp g{} -o out --json", folder, folder)), 0) << last;
    EXPECT_EQ(result()["tensor_dump_config"]["rank"].dump(), ranks);
  }
  ASSERT_EQ(run("compare -tp target -gp golden -o out"), 0) << last;
  EXPECT_THAT(last.out, HasSubstr(R"({"task":"tensor")"));
  write_both(calls(1.2), calls(1));
  ASSERT_EQ(compare("--fail-on divergence"), 1) << last;
  EXPECT_EQ(result()["first_divergence"], nullptr);
  EXPECT_EQ(result()["inconclusive"], true);
  write_both(calls(1.5), calls(1));
  ASSERT_EQ(run("compare -tp target -gp golden -o out"), 0) << last;
  EXPECT_THAT(last.out, Not(HasSubstr(R"({"task":"tensor")")));
}

TEST_F(Diagnosis, StatisticsNameNoNodeThatAnEarlierFaultMayHaveSpoiled) {
  const auto calls = [](double largest, double gain) {
    return Calls{
        chain({1}, "torch.bfloat16").front(),
        {layer(1), "", forward_entry("", tensor_item({largest, -1, 0, 2, "torch.bfloat16"}))},
        {layer(2), "", forward_entry("", tensor_item({gain, -gain, 0, 2 * gain, "torch.bfloat16"}))}};
  };
  const auto answer_for = [&](double largest, double gain) {
    write_both(calls(largest, gain), calls(1, 1));
    EXPECT_EQ(compare("--fail-on divergence"), 1) << last;
    return result()["inconclusive"] == true ? "inconclusive"
                                            : result()["first_divergence"].get<std::string>();
  };
  EXPECT_EQ(answer_for(1.004, 1.15), layer(2));
  EXPECT_EQ(answer_for(1.03, 1.15), "inconclusive");
  EXPECT_EQ(answer_for(1.03, 1.5), layer(2));
  EXPECT_EQ(answer_for(1.1, 3), "inconclusive");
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
