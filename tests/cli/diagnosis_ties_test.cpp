// Near ties in routing and in sampling are explained, and not blamed.

#include "cli/diagnosis_fixture.h"

namespace ascendtool::test {
namespace {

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

TEST_F(Diagnosis, ATieExplainsTheFileOfAnExpertWithMoreTokens) {
  const auto write_files = [&](const std::string& folder, ElementType scores_type, std::int64_t token_count) {
    Dice dice(8);
    write_array(scratch, folder + "/moe.gate.Router.0.1000000000000000.pt",
                std::get<Array>(routed_layer(scores_type).front().outputs[0]));
    write_array(scratch, folder + "/norm.Norm.0.1000000000000002.pt",
                random_array(dice, {16, 32}, ElementType::kFloat32));
    write_array(scratch, folder + "/moe.experts.0.Expert.0.1000000000000001.pt",
                random_array(dice, {token_count, 32}, ElementType::kFloat32));
  };
  write_files("golden_files", ElementType::kFloat32, 8);
  write_files("tied", ElementType::kBFloat16, 9);
  ASSERT_EQ(run("compare -m tied -g golden_files -out out --json --fail-on divergence"), 0) << last;
  EXPECT_EQ(summary()["parted"]["node"], "moe.gate.Router");
  write_files("same_scores", ElementType::kFloat32, 9);
  ASSERT_EQ(run("compare -m same_scores -g golden_files -out out --json --fail-on divergence"), 1) << last;
  EXPECT_EQ(summary()["parted"], nullptr);
}

TEST_F(Diagnosis, SeveralExpertsWithOtherTokensHideNoLaterFault) {
  const auto write_files = [&](const std::string& folder, bool is_target) {
    const ElementType type = is_target ? ElementType::kBFloat16 : ElementType::kFloat32;
    Dice dice(8);
    std::int64_t time = 1'000'000'000'000'000;
    const auto add = [&](const std::string& name, const Array& array) {
      write_array(scratch, fmt::format("{}/{}.0.{}.pt", folder, name, time++), array);
    };
    const auto next = [&] { return random_array(dice, {16, 32}, ElementType::kFloat32).as(type); };
    add("moe.gate.Router", std::get<Array>(routed_layer(type).front().outputs[0]));
    for (int expert = 0; expert < 6; ++expert) {
      const std::array tokens{next(), next()};
      add(fmt::format("moe.experts.{}.Expert", expert), tokens[is_target && expert >= 4 ? 1 : 0]);
    }
    add("norm.Norm", next());
    add("next.Next", next().changed([&](std::int64_t, double v) { return is_target ? 1.1 * v : v; }));
  };
  write_files("target_files", true);
  write_files("golden_files", false);
  ASSERT_EQ(run("compare -m target_files -g golden_files -out out --json"), 0) << last;
  EXPECT_EQ(summary()["first_divergence"], "next.Next");
}

TEST_F(Diagnosis, ATieExplainsAnExpertsTokensInAnotherOrderButNotItsSpikes) {
  // The first two tokens differ only in a few large elements.
  const auto tokens = [](double first, double second) {
    return array_of({8, 32}, [&](std::int64_t i) {
      return i == 3 ? first : i == 35 ? second : 1 + static_cast<double>(i % 32) / 32;
    });
  };
  const auto answer_for = [&](const Array& given) {
    std::vector<TensorCall> target = routed_layer(ElementType::kBFloat16);
    std::vector<TensorCall> golden = routed_layer(ElementType::kFloat32);
    const auto doubled = [](std::int64_t, double value) { return 2 * value; };
    target[1].inputs = {given};
    target[1].outputs = {given.changed(doubled)};
    golden[1].inputs = {tokens(9, 1)};
    golden[1].outputs = {tokens(9, 1).changed(doubled)};
    write_runs(target, golden);
    EXPECT_EQ(compare(), 0) << last;
    return said();
  };
  EXPECT_EQ(answer_for(tokens(1, 9)), "none");
  EXPECT_EQ(answer_for(tokens(9, 9)), "Module.moe.Moe.forward.0 between elements");
  // Another sign keeps the norm, as another order does.
  EXPECT_EQ(answer_for(tokens(-9, 1)), "Module.moe.Moe.forward.0 between elements");
  const auto flip_channel = [](std::int64_t i, double value) { return i % 32 == 31 ? -value : value; };
  EXPECT_EQ(answer_for(tokens(9, 1).changed(flip_channel)), "Module.moe.Moe.forward.0 between channels");
}

TEST_F(Diagnosis, ATieExplainsASmallErrorOfAnExpertOnlyIfItHasFewTokens) {
  const auto answer_for = [&](std::int64_t token_count) {
    Dice dice(9);
    const Array tokens = random_array(dice, {token_count, 128}, ElementType::kFloat32);
    const Array moved =
        tokens.changed([](std::int64_t i, double v) { return i % 2 == 0 ? 1.05 * v : 0.95 * v; });
    std::vector<TensorCall> target = routed_layer(ElementType::kBFloat16);
    std::vector<TensorCall> golden = routed_layer(ElementType::kFloat32);
    const auto doubled = [](std::int64_t, double value) { return 2 * value; };
    target[1].inputs = {moved};
    target[1].outputs = {moved.changed(doubled)};
    golden[1].inputs = {tokens};
    golden[1].outputs = {tokens.changed(doubled)};
    write_runs(target, golden);
    EXPECT_EQ(compare(), 0) << last;
    return result()["first_divergence"];
  };
  EXPECT_EQ(answer_for(1), nullptr);
  EXPECT_EQ(answer_for(6), nullptr);
  EXPECT_EQ(answer_for(7), "Module.moe.Moe.forward.0");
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

}  // namespace
}  // namespace ascendtool::test
