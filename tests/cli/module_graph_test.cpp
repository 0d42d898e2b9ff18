// The rules of `ascendtool graph-visualize`: the tree, matching, statuses, the first divergence and overflow.

#include <fmt/core.h>

#include "cli/module_fixture.h"
#include "support/tensor_files.h"

namespace ascendtool::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr const char* kNet = "Module.net.Net.forward.0";
constexpr const char* kNetBack = "Module.net.Net.backward.0";

class Tree : public ModuleFixture {
 protected:
  void build(const Calls& calls, const DumpStyle& style = {}) {
    write("target", calls, style);
    rebuild();
  }
  void rebuild() { ASSERT_EQ(run("graph-visualize -tp target -o out --json -oc"), 0) << last; }

  std::string overflow(const std::string& inputs, const std::string& outputs,
                       const std::string& api = "Torch.add") {
    build({{api + ".0.forward", "", forward_entry(inputs, outputs, scaled(kNan))}});
    return each("overflow").at(0);
  }
};

TEST_F(Tree, KeepsACorrectedMappingThatASuggestionReplaces) {
  write_both(chain({1}), chain({1}));
  scratch.write("m.yaml", "TopLayer: {a: b}\n");
  for (int repeat = 0; repeat < 2; ++repeat) ASSERT_EQ(graph("--suggest-mapping m.yaml"), 0) << last;
  EXPECT_EQ(scratch.read("m.yaml.bak"), "TopLayer: {a: b}\n");
  EXPECT_THAT(scratch.list(), testing::Not(testing::Contains("m.yaml.bak2")));
}

TEST_F(Tree, DoesNotClaimTheStartOfAnErrorWhenFewNodesMatch) {
  write_both(chain({2, 2, 2}), chain({1}));
  ASSERT_EQ(run("graph-visualize -tp target -gp golden -o out"), 0) << last;
  EXPECT_THAT(last.out, HasSubstr("but may start earlier: only 1 of 3 nodes are matched."));
}

TEST_F(Tree, KeepsNamesThatAreOnlyParentsOrOnlyEntries) {
  write("target", {{layer(0), "", forward_entry("", "")}});
  scratch.write("target/construct.json",
                fmt::format(R"({{"{}": "{}", "{}": ""}})", layer(1), kNet, layer(2)));
  rebuild();
  EXPECT_THAT(each("id"), ElementsAre(layer(2), kNet, layer(1), layer(0)));
  EXPECT_THAT(each("status"), Each("null"));
}

TEST_F(Tree, BreaksACycleAndSaysSo) {
  build({{layer(0), layer(1)}, {layer(1), layer(0)}, {layer(2), layer(2)}});
  EXPECT_THAT(each("parent"), ElementsAre("null", layer(1), "null"));
  EXPECT_THAT(last.err, HasSubstr("target/construct.json"));
}

TEST_F(Tree, RepairsBackwardParentsFromTheForwardPass) {
  build({{kNet},
         {"Module.net.a.A.forward.0", kNet},
         {"Module.net.b.B.forward.0", kNet},
         {kNetBack},
         {"Module.net.a.A.backward.0"},
         {"Module.net.b.B.backward.0", "Module.net.a.A.backward.0"}});
  EXPECT_EQ(of("Module.net.a.A.backward.0", "parent"), kNetBack);
  EXPECT_EQ(of("Module.net.b.B.backward.0", "parent"), kNetBack);
}

TEST_F(Tree, MovesRecomputedCallsIntoTheBackwardPass) {
  const std::string again = "Module.net.block.Block.forward.1";
  build({{kNet},
         {"Module.net.block.Block.forward.0", kNet},
         {kNetBack},
         {again},
         {"Module.net.block.Block.backward.1"}});
  EXPECT_EQ(of(again, "parent"), "null");
  scratch.write(
      "target/stack.json",
      R"({"0": [[")" + again + R"("], ["File /x/torch/utils/checkpoint.py, line 1, in recompute_fn, \n x"]]
})");
  rebuild();
  EXPECT_EQ(of(again, "parent"), kNetBack);
  EXPECT_EQ(of("Module.net.block.Block.backward.1", "parent"), kNetBack);
}

TEST_F(Tree, CollectsRunsOfApisAndCountsMicroSteps) {
  build({{"Torch.a.0.forward"},
         {kNet},
         {"Torch.b.0.forward"},
         {"Torch.c.0.forward"},
         {kNetBack},
         {"Torch.d.0.forward"},
         {"Module.net.Net.forward.1"},
         {"Torch.e.0.forward", "Module.net.Net.forward.1"}});
  EXPECT_THAT(each("kind"),
              ElementsAre("api", "module", "collection", "api", "api", "module", "api", "module", "api"));
  EXPECT_EQ(of("Torch.c.0.forward", "parent"), "Apis_Between_Modules.0");
  EXPECT_THAT(each("micro_step"), ElementsAre("0", "0", "0", "0", "0", "0", "0", "1", "1"));
}

TEST_F(Tree, GradientsGoToTheLastBackwardCallOrTheNearestAround) {
  const std::string gradient = gradient_entry(scaled(1));
  build({{kNet, "", "", 0},
         {"Module.net.conv.Conv.forward.0", kNet, "", 0},
         {kNetBack, "", "", 1},
         {"Module.net.Net.backward.10", "", "", 3},
         {"Module.net.Net.backward.9", "", "", 2},
         {"Module.net.Net.parameters_grad.0", "", gradient},
         {"Module.net.conv.Conv.parameters_grad", "", gradient},
         {"Module.lost.Lost.parameters_grad.0", "", gradient}});
  EXPECT_EQ(of("Module.net.Net.parameters_grad.0", "parent"), "Module.net.Net.backward.10");
  EXPECT_EQ(of("Module.net.Net.parameters_grad.0", "micro_step"), "3");
  EXPECT_EQ(of("Module.net.conv.Conv.parameters_grad", "parent"), kNetBack);
  EXPECT_EQ(of("Module.lost.Lost.parameters_grad.0", "parent"), "null");
}

TEST_F(Tree, WithoutConstructJsonTheNamesNestAndNullIsNan) {
  const std::string root = "Module.__root__.Net.forward.0";
  const std::string lost = R"({"type": "torch.Tensor", "dtype": "torch.float16", "shape": [2], "Max": null})";
  Calls calls{{root, "", forward_entry(scaled(1), lost)}, {layer(0), "", forward_entry(scaled(1), lost)}};
  for (int order = 0; order < 2; ++order, std::swap(calls[0], calls[1])) {
    build(calls, {.has_construct = false});
    EXPECT_EQ(of(layer(0), "parent"), root);
    EXPECT_EQ(result()["first_overflow"], layer(0));
  }
  build(calls);
  EXPECT_THAT(each("overflow"), Each("null"));
}

TEST_F(Tree, DepthHasNoLimit) {
  constexpr std::size_t kDepth = 1500;
  Calls calls = chain(std::vector<double>(kDepth, 1));
  for (std::size_t i = 0; i + 1 < kDepth; ++i) calls[i].parent = layer(i + 1);
  write_both(calls, calls);
  for (const char* matching : {"", "-fm", "-lm"}) {
    ASSERT_EQ(graph(matching), 0) << last;
    EXPECT_EQ(result()["counts"]["pass"], kDepth);
  }
  EXPECT_EQ(of(layer(0), "parent"), layer(1));
}

TEST_F(Tree, OverflowLevels) {
  EXPECT_EQ(overflow(scaled(1), scaled(kInf)), "critical");
  EXPECT_EQ(overflow(scaled(kNan), scaled(kInf)), "high");
  EXPECT_EQ(overflow(tensor_item({.mean = kNan}), scaled(1)), "medium");
  EXPECT_EQ(overflow(scaled(1), scaled(101)), "high");
  EXPECT_EQ(overflow(scaled(1), scaled(100)), "null");
  EXPECT_EQ(overflow(scaled(0), scaled(50)), "null");
  EXPECT_EQ(overflow("[" + scaled(1) + "]", scaled(101)), "null");
  EXPECT_EQ(overflow(scalar_item("float", "-Infinity"), scaled(1)), "null");
  EXPECT_EQ(overflow("", scaled(kNan), "Torch.empty"), "null");
  EXPECT_EQ(overflow(scaled(kNan), scaled(kNan), "Distributed.recv"), "critical");
}

class Matching : public ModuleFixture {
 protected:
  /// The partners of modules with these "PATH.CLASS" among the golden's.
  Texts mapped(const Texts& target, const Texts& golden, std::string_view yaml) {
    const auto calls = [](const Texts& stems) {
      Calls made;
      for (const std::string& stem : stems) made.push_back({"Module." + stem + ".forward.0"});
      return made;
    };
    write_both(calls(target), calls(golden));
    scratch.write("mapping.yaml", yaml);
    EXPECT_EQ(graph("-lm mapping.yaml"), 0) << last;
    Texts partners = each("matched");
    for (std::string& name : partners) name = name == "null" ? "" : name.substr(7, name.size() - 17);
    return partners;
  }
};

TEST_F(Matching, ByNameNeedsEqualAncestorsAndFuzzyDoesNot) {
  write_both({{kNet}, {layer(0), kNet}, {"Torch.add.5.forward", layer(0)}, {"Torch.add.6.forward", layer(0)}},
             {{kNet}, {layer(0)}, {"Torch.add.6.forward", layer(0)}});
  ASSERT_EQ(graph(), 0) << last;
  EXPECT_THAT(each("matched"), ElementsAre(kNet, "null", "null", "null"));
  EXPECT_THAT(last.err, HasSubstr("only 1 of 4 nodes"));
  EXPECT_THAT(last.err, HasSubstr("--suggest-mapping"));
  ASSERT_EQ(graph("-f"), 0) << last;
  EXPECT_THAT(each("matched"), ElementsAre(kNet, layer(0), "Torch.add.6.forward", "null"));
}

TEST_F(Matching, OtherFrameworksMatchByScope) {
  write("target", {{"Cell.fc.Dense.forward.3"}, {"Mint.add.7.forward", "Cell.fc.Dense.forward.3"}},
        {.framework = "mindspore"});
  write("golden", {{"Module.fc.Linear.forward.0"}, {"Torch.add.0.forward", "Module.fc.Linear.forward.0"}});
  ASSERT_EQ(graph(), 0) << last;
  EXPECT_THAT(each("matched"), ElementsAre("Module.fc.Linear.forward.0", "Torch.add.0.forward"));
}

TEST_F(Matching, TheLongestKeyOfTheTargetsClassWins) {
  EXPECT_THAT(mapped({"m.Net", "m.a.A", "m.a.b.B", "m.ab.C"}, {"top.X", "top.x.X", "top.y.z.X", "top.ab.X"},
                     "Cell: {m: top}\nNet:\n  a: x\n  a.b: y.z(Linear)\n"),
              ElementsAre("top.X", "top.x.X", "top.y.z.X", "top.ab.X"));
  EXPECT_THAT(summary()["warnings"], IsEmpty());
}

TEST_F(Matching, ALevelWithoutANodeIsItsOwnClass) {
  EXPECT_THAT(mapped({"layers.0.L", "layers.1.L"}, {"layers.first.L"}, "layers:\n  0: first\nLayr:\n"),
              ElementsAre("layers.first.L", ""));
  EXPECT_THAT(last.err, HasSubstr("no class Layr"));
}

TEST_F(Matching, APipelineStageCountsItsLayersFromZero) {
  EXPECT_THAT(mapped({"e.ParallelTransformer", "e.layers.8.L", "e.layers.9.L"},
                     {"e.E", "e.layers.0.L", "e.layers.1.L"}, ""),
              ElementsAre("e.E", "e.layers.0.L", "e.layers.1.L"));
}

TEST_F(Matching, ABrokenMappingIsRefused) {
  write_both(chain({1}), chain({1}));
  for (const char* yaml : {"a: {b: c", "- a", "a: b", "a: {b: [c]}", "a: {b: c, b: d}"}) {
    scratch.write("mapping.yaml", yaml);
    graph("-lm mapping.yaml");
    EXPECT_TRUE(refused("mapping.yaml")) << yaml;
  }
}

class Statuses : public ModuleFixture {
 protected:
  std::string status(const std::string& target, const std::string& golden,
                     const std::string& api = "Torch.add") {
    // Beside it, enough float32 that no other dtype is taken to be intended.
    Calls calls = chain({1, 1});
    calls.push_back({api + ".0.forward", "", target});
    write("target", calls);
    calls.back().entry = golden;
    write("golden", calls);
    EXPECT_EQ(graph(), 0) << last;
    return each("status").back();
  }
  std::string of_inputs(const std::string& target, const std::string& golden,
                        const std::string& api = "Torch.add") {
    return status(forward_entry(target, ""), forward_entry(golden, ""), api);
  }
  std::string of_scales(double in, double out, const std::string& api = "Torch.add") {
    return status(forward_entry(scaled(in), scaled(out)), forward_entry(scaled(1), scaled(1)), api);
  }

  std::string saved(const std::string& side, const std::string& name, const std::vector<double>& values) {
    scratch.write(side + "/dump_tensor_data/" + name, npy_bytes({values}));
    return tensor_item({.more = R"("data_name": ")" + name + '"'});
  }
  std::string of_tensors(const std::vector<double>& in, const std::vector<double>& out) {
    const auto write_side = [&](const std::string& side, const auto& input, const auto& output) {
      write_framework_dump(
          scratch, side,
          {{layer(0), "", forward_entry(saved(side, "in.npy", input), saved(side, "out.npy", output))}},
          {.task = "tensor"});
    };
    write_side("target", in, out);
    write_side("golden", std::vector<double>{1, 2}, std::vector<double>{1, 2});
    EXPECT_EQ(graph(), 0) << last;
    return each("status").back();
  }
};

TEST_F(Statuses, OfWhatDescribesAnItem) {
  const std::string plain = tensor_item({});
  EXPECT_EQ(of_inputs(plain + "," + plain, plain), "warning");
  EXPECT_EQ(of_inputs(plain + ",null", plain), "pass");
  EXPECT_EQ(of_inputs("null", plain), "warning");
  EXPECT_EQ(of_inputs(tensor_item({.max = kNan}), plain), "error");
  EXPECT_EQ(of_inputs(tensor_item({.max = kNan}), tensor_item({.min = -kInf})), "pass");
  EXPECT_EQ(of_inputs(tensor_item({.dtype = "Float32"}), plain), "pass");
  EXPECT_EQ(of_inputs(tensor_item({.dtype = "torch.float16"}), plain), "error");
  EXPECT_EQ(of_inputs(tensor_item({.shape = "[1, 4]"}), plain), "error");
  const std::string trained = tensor_item({.more = R"("requires_grad": true)"});
  EXPECT_EQ(of_inputs(trained, plain), "pass");
  EXPECT_EQ(of_inputs(trained, tensor_item({.more = R"("requires_grad": false)"})), "error");
}

TEST_F(Statuses, OfScalars) {
  EXPECT_EQ(of_inputs(scalar_item("int", "9007199254740993"), scalar_item("int", "9007199254740992")),
            "error");
  EXPECT_EQ(of_inputs(scalar_item("int", "1"), scalar_item("float", "1.0")), "error");
  EXPECT_EQ(of_inputs(scalar_item("float", "NaN"), scalar_item("float", R"("nan")")), "pass");
  EXPECT_EQ(of_inputs(scalar_item("slice", "[0, 1, null]"), scalar_item("slice", "[0, 2, null]")), "pass");
  EXPECT_EQ(of_inputs(scalar_item("torch.device", R"("npu:0")"), scalar_item("torch.device", R"("cuda:0")")),
            "pass");
}

TEST_F(Statuses, OfNormsThatGrow) {
  EXPECT_EQ(of_scales(1, 1.09), "pass");
  EXPECT_EQ(of_scales(1, 1.11), "warning");
  EXPECT_EQ(of_scales(1.09, 1.51), "error");
  EXPECT_EQ(of_scales(1.11, 1.51), "pass");
  EXPECT_EQ(of_scales(1.001, 1.011), "warning");
  EXPECT_EQ(of_scales(1.0000001, 1.0005), "pass");
  EXPECT_EQ(of_scales(1, kNan, "Torch.empty_like"), "pass");
  EXPECT_EQ(of_scales(1, kNan, "Tensor.to"), "error");
  EXPECT_EQ(of_scales(7, kNan, "Tensor.to"), "pass");
  EXPECT_EQ(of_scales(kNan, 2, "Distributed.all_to_all_single"), "pass");
  EXPECT_EQ(of_scales(1, kNan, "Distributed.all_to_all_single"), "error");
}

TEST_F(Statuses, OfTensorsThatPart) {
  EXPECT_EQ(of_tensors({1, 2}, {1.0005, 2}), "pass");
  EXPECT_EQ(of_tensors({1, 2}, {1.002, 2}), "error");
  EXPECT_EQ(of_tensors({1.002, 2}, {1.002, 2}), "pass");
  EXPECT_EQ(of_tensors({1.002, 2}, {2, 1}), "warning");
}

TEST_F(Statuses, OnlyACollectionInherits) {
  const auto calls = [](double scale) {
    const std::string entry = forward_entry("", scaled(scale));
    return Calls{
        {kNet}, {"Torch.a.0.forward", kNet, entry}, {"Torch.b.0.forward", "", entry}, {"Torch.c.0.forward"}};
  };
  write_both(calls(2), calls(1));
  ASSERT_EQ(graph(), 0) << last;
  EXPECT_THAT(each("status"), ElementsAre("pass", "error", "error", "error", "pass"));
}

TEST_F(Statuses, AnotherPrecisionThroughoutIsIntended) {
  write_both(chain({1.0002, 1.006}, "torch.bfloat16"), chain({1, 1}));
  ASSERT_EQ(graph("--fail-on warning"), 0) << last;
  EXPECT_THAT(summary()["warnings"].dump(), HasSubstr("bfloat16 and the golden in float32"));
}

class FirstDivergence : public ModuleFixture {
 protected:
  /// The first divergence, or the verdict if there is none.
  std::string answer(const Calls& target, const Calls& golden, const std::string& options = "") {
    write_both(target, golden);
    EXPECT_EQ(graph(options), 0) << last;
    return result()[result()["verdict"] == "divergence" ? "first_divergence" : "verdict"];
  }
  std::string of_chain(const std::vector<double>& scales, const std::string& dtype = "torch.float32",
                       const std::string& options = "") {
    return answer(chain(scales, dtype), chain(std::vector<double>(scales.size(), 1)), options);
  }
};

TEST_F(FirstDivergence, IsAJumpAboveTheFloor) {
  EXPECT_EQ(of_chain({1, 1.0078}), "none");
  EXPECT_EQ(of_chain({1, 1.0079}), layer(1));
  EXPECT_EQ(of_chain({1, 1.02}, "torch.bfloat16"), layer(1));
  EXPECT_EQ(of_chain({1, 1.014}, "torch.bfloat16"), "none");
  EXPECT_EQ(of_chain({1.1, 1}, "torch.float8_e4m3fn"), "none");
  EXPECT_EQ(of_chain({1.24, 1}, "torch.float8_e4m3fn"), layer(0));
  EXPECT_EQ(of_chain({1, 1.002}, "torch.float32", "--tolerance 0.001"), layer(1));
  EXPECT_EQ(of_chain({1.007, 1.02, 1.055}), "accumulates");
  EXPECT_THAT(result()["suspects"], ElementsAre(layer(1), layer(2), layer(0)));
  EXPECT_EQ(of_chain({1.007, 1.022}), "none");
  EXPECT_EQ(of_chain({1.007, 1.07}), layer(1));
  EXPECT_EQ(of_chain({1.2, 0}, "torch.float8_e5m2"), layer(1));
}

TEST_F(FirstDivergence, ForgivesASaturatedMaskAndIndexesAfterRounding) {
  const auto calls = [](double scale, const TensorItem& output) {
    return Calls{chain({scale}).front(), {layer(1), "", forward_entry("", tensor_item(output))}};
  };
  EXPECT_EQ(answer(calls(1, {0, -65504, 0, 65504, "torch.float16"}), calls(1, {0, -3e38, 0, 3e38})), "none");
  const Calls golden = calls(1, {.max = 9, .dtype = "torch.int64"});
  EXPECT_EQ(answer(calls(1, {.max = 5, .dtype = "torch.int64"}), golden), layer(1));
  EXPECT_EQ(answer(calls(1.0001, {.max = 5, .dtype = "torch.int64"}), golden), "none");
}

TEST_F(FirstDivergence, GradientNoiseNeitherAlarmsNorHides) {
  const auto calls = [](double noise, double later) {
    return Calls{
        {kNetBack, "", backward_entry("", scaled(1 + 0.007 * noise) + "," + scaled(1e-6 + 1e-5 * noise))},
        {kNet, "", forward_entry("", scaled(later))}};
  };
  EXPECT_EQ(answer(calls(1, 1), calls(0, 1)), "none");
  EXPECT_EQ(answer(calls(1, 1.01), calls(0, 1)), kNet);
}

TEST_F(FirstDivergence, AGrossGradientShowsAfterLargeNoise) {
  const auto calls = [](double noise, double gain) {
    const std::string gradient = tensor_item({gain, -gain, 0, 16 * gain, "torch.float32", "[4096]"});
    return Calls{{"Torch.relu.0.backward", "", backward_entry("", scaled(1 + noise))},
                 {kNetBack, "", backward_entry("", gradient)}};
  };
  EXPECT_EQ(answer(calls(0.3, 1.9), calls(0, 1), "--tolerance 0.5"), "none");
  EXPECT_EQ(result()["inconclusive"], false);
  // This rise shows a fault, but statistics name its place only after a steeper one.
  EXPECT_EQ(answer(calls(0.3, 2.7), calls(0, 1), "--tolerance 0.5"), "none");
  EXPECT_EQ(result()["inconclusive"], true);
  EXPECT_EQ(answer(calls(0.3, 3), calls(0, 1), "--tolerance 0.5"), kNetBack);
}

}  // namespace
}  // namespace ascendtool::test
