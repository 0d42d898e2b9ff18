// No gate on framework dumps passes on what it did not see, and they have the gates of operator dumps.

#include <fmt/core.h>

#include <filesystem>
#include <functional>

#include "base/text/text.h"
#include "cli/gate_gaps.h"
#include "cli/module_fixture.h"
#include "support/tensor_files.h"
#include "tensor/dice.h"

namespace ascendtool::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

class ModuleGates : public ModuleFixture {
 protected:
  static Call healthy(const std::string& name, const std::string& parent = "") {
    return {name, parent, forward_entry(scaled(1), scaled(1))};
  }

  static Call returning(const std::string& name, const std::string& output) {
    return {name, "", forward_entry(scaled(1), output)};
  }

  /// Returns an embedding, two blocks that hold the modules `inner`, and a head.
  static Calls model(const Texts& inner = {"fc.Linear", "act.GELU"}) {
    Calls calls{healthy("Module.embed.Embedding.forward.0")};
    for (const int number : {0, 1}) {
      const std::string block = fmt::format("Module.layers.{}.Block.forward.0", number);
      for (const std::string& name : inner)
        calls.push_back(healthy(fmt::format("Module.layers.{}.{}.forward.0", number, name), block));
      calls.push_back(healthy(block));
    }
    calls.push_back(healthy("Module.head.Linear.forward.0"));
    return calls;
  }

  static Calls without(Calls calls, const std::string& part) {
    std::erase_if(calls, [&](const Call& call) { return contains(call.name, part); });
    return calls;
  }

  std::string gaps() const { return gaps_in(last); }

  /// The graph and the table must find the same gaps.
  std::string gaps_between(const Calls& target, const Calls& golden, const std::string& options = "") {
    write_both(target, golden);
    graph("--fail-on divergence " + options);
    const std::string in_graph = gaps();
    compare("--fail-on divergence " + options);
    EXPECT_EQ(gaps(), in_graph);
    return in_graph;
  }

  /// Writes one layer for each scale, whose output file holds four values times that scale.
  void write_tensors(const std::string& folder, const std::vector<double>& scales) const {
    Calls calls;
    for (std::size_t i = 0; i < scales.size(); ++i) {
      const double scale = scales[i];
      scratch.write(fmt::format("{}/dump_tensor_data/{}.npy", folder, i),
                    npy_bytes({{scale, scale, scale, -scale}}));
      calls.push_back(returning(layer(i), tensor_item({.max = scale,
                                                       .min = -scale,
                                                       .norm = 2 * scale,
                                                       .more = fmt::format(R"("data_name": "{}.npy")", i)})));
    }
    write_framework_dump(scratch, folder, calls, {.task = "tensor"});
  }

  void keep_baseline(const std::string& options = "") {
    std::filesystem::remove_all(scratch.path("kept"));
    ASSERT_EQ(run("compare -tp target -gp golden -o kept " + options), 0) << last;
  }
};

TEST_F(ModuleGates, ASideThatStopsEarlyIsNamed) {
  const Calls stopped = without(model(), "head");
  EXPECT_EQ(gaps_between(stopped, model()), "missing: the target lacks Module.head.Linear.forward.0");
  EXPECT_EQ(result()["inconclusive"], true);
  EXPECT_EQ(gaps_between(model(), stopped), "missing: the golden lacks Module.head.Linear.forward.0");
  EXPECT_EQ(gaps_between(stopped, model(), "-lm"), "missing: the target lacks Module.head.Linear.forward.0");
  EXPECT_EQ(gaps_between(stopped, model(), "--allow-partial"), "");

  const Calls apis{healthy("Torch.mul.0.forward"), healthy("Torch.add.0.forward"),
                   healthy("Torch.mul.1.forward")};
  EXPECT_EQ(gaps_between(without(apis, "mul.1"), apis), "missing: the target lacks Torch.mul.1.forward");
  Calls trained = model();
  trained.push_back({"Module.head.Linear.backward.0", "", backward_entry(scaled(1), scaled(1))});
  EXPECT_EQ(gaps_between(model(), trained, "-lm"), "missing: the target lacks Module.head.Linear.backward.0");
}

TEST_F(ModuleGates, ALayerThatOneSideLeftOutIsMissing) {
  for (const char* matching : {"", "-lm"}) {
    EXPECT_EQ(gaps_between(without(model(), "0.fc"), model(), matching),
              "missing: the target lacks Module.layers.0.fc.Linear.forward.0");
  }
  EXPECT_THAT(gaps_between(without(model(), "embed"), model()), HasSubstr("lacks Module.embed"));
  EXPECT_THAT(gaps_between({model().back()}, model(), "-lm"), HasSubstr("lacks Module.embed"));
}

TEST_F(ModuleGates, AModelThatIsBuiltDifferentlyIsComplete) {
  EXPECT_EQ(gaps_between(model({"qkv.Linear", "o.Linear"}), model({"q.Linear", "k.Linear", "o.Linear"})), "");
  EXPECT_EQ(gaps_between(model({"fc.Linear"}), model({"fc.Linear", "drop.Dropout"})), "");
  EXPECT_EQ(gaps_between(model({"fc.Linear"}), model(), "-lm"), "");
  Calls copied = model();
  copied.insert(copied.begin(), healthy("Torch.mul.0.forward"));
  copied.push_back(healthy("Tensor.contiguous.0.forward"));
  write_both(copied, model());
  compare("--fail-on divergence");
  EXPECT_EQ(gaps(), "");
}

TEST_F(ModuleGates, TheFinalOutputNeedsAPartner) {
  Calls target = without(model(), "head");
  target.push_back(healthy("Module.output.Linear.forward.0"));
  EXPECT_THAT(gaps_between(target, model()),
              testing::ContainsRegex(
                  "golden's final output, of Module.head.*target's final output, of Module.output"));

  const std::string wrapper = "Module.wrap.Wrapper.forward.0";
  Calls wrapped = model();
  for (Call& call : wrapped) call.parent = call.parent.empty() ? wrapper : call.parent;
  for (const double scale : {1, 3}) {
    Calls calls = wrapped;
    calls.push_back(returning(wrapper, scaled(scale)));
    EXPECT_EQ(
        gaps_between(calls, model(), "-fm"),
        scale == 1 ? "" : fmt::format("missing: the target's final output, of {}, has no partner", wrapper));
  }
}

TEST_F(ModuleGates, WithoutModulesOnlyAFewApisMayLackAPartner) {
  Calls apis;
  for (int number = 0; number < 12; ++number)
    apis.push_back(healthy(fmt::format("Torch.api{}.0.forward", number)));
  EXPECT_EQ(gaps_between(without(apis, "api3"), apis), "");
  EXPECT_THAT(gaps_between({apis.front(), apis.back()}, apis),
              StartsWith("missing: the target lacks Torch.api1."));
  Calls golden = apis;
  for (const char* name : {"Torch.a.0.backward", "Torch.b.0.backward"})
    golden.push_back({name, "", backward_entry(scaled(1), scaled(1))});
  apis.push_back({"Torch.c.0.backward", "", golden.back().entry});
  EXPECT_EQ(gaps_between(apis, golden), "missing: the target lacks Torch.a.0.backward, Torch.b.0.backward");
}

TEST_F(ModuleGates, RecomputedCallsAreNotMissedButABackwardPassIs) {
  Calls plain = model();
  for (const char* name : {"head.Linear", "embed.Embedding"})
    plain.push_back({fmt::format("Module.{}.backward.0", name), "", backward_entry(scaled(1), scaled(1))});
  Calls recomputed = plain;
  recomputed.insert(recomputed.end() - 1, healthy("Module.layers.1.Block.forward.1"));
  EXPECT_EQ(gaps_between(recomputed, plain), "");
  plain.push_back({"Module.embed.Embedding.parameters_grad", "", gradient_entry(scaled(1))});
  EXPECT_THAT(gaps_between(without(plain, "backward"), plain, "-lm"),
              HasSubstr("lacks Module.head.Linear.backward"));
}

TEST_F(ModuleGates, AResultThatOnlyOneSideHasIsMissedUnlessALaterCallWouldShowIt) {
  const std::string two = scaled(1) + "," + scaled(1);
  EXPECT_EQ(gaps_between(chain({1, 1}), {returning(layer(0), two), healthy(layer(1))}), "");
  EXPECT_EQ(gaps_between(chain({1, 1}), {healthy(layer(0)), returning(layer(1), two)}),
            "missing: the target lacks some results of " + layer(1));
  EXPECT_EQ(gaps_between(chain({1, 1}), {returning(layer(0), "null"), healthy(layer(1))}),
            "missing: the golden holds no output of " + layer(0));
  const std::string name = "Module.l0.Linear.parameters_grad";
  const Call both{name, "", fmt::format(R"({{"weight": [{0}], "bias": [{0}]}})", scaled(1))};
  EXPECT_EQ(
      gaps_between({healthy(layer(0)), {name, "", gradient_entry(scaled(1))}}, {healthy(layer(0)), both}),
      "missing: the target lacks some results of " + name);
}

TEST_F(ModuleGates, TensorsOfOtherShapesOrOfNothingButNanAreNotCompared) {
  write_tensors("target", {1, kNan});
  write_tensors("golden", {1, kNan});
  scratch.write("target/dump_tensor_data/0.npy", npy_bytes({{1, 1, 1, -1}, Shape{2, 2}}));
  compare("--fail-on divergence --allow-partial");
  EXPECT_THAT(gaps(), testing::MatchesRegex("not_compared: the shapes differ for .*l0.*only NaN for .*l1.*"));
  EXPECT_THAT(gaps_between(chain({1, kNan}), chain({1, kNan})), HasSubstr("only NaN for " + layer(1)));
}

TEST_F(ModuleGates, ARankThatBothSidesLoseIsMissing) {
  for (const std::string side : {"target/", "golden/"}) {
    for (const char* dump : {"step0/rank0", "step0/rank1", "step1/rank0", "step1/rank1"})
      write(side + dump, model());
  }
  keep_baseline();
  for (const std::string side : {"target/", "golden/"}) write(side + "step1/rank1", {});
  compare("--fail-on divergence");
  EXPECT_THAT(gaps(), StartsWith("nothing_to_judge: in step 1, rank 1"));
  for (const std::string side : {"target/", "golden/"})
    std::filesystem::remove_all(scratch.path(side + "step1/rank1"));
  run("graph-visualize -tp target -o out --json --fail-on overflow");
  EXPECT_EQ(gaps(), "missing: there is no dump of step1/rank1");
  ASSERT_EQ(compare("--baseline kept --step 1"), 1) << last;
  EXPECT_THAT(failures(), ElementsAre("step 1, rank 1 baseline"));
  EXPECT_EQ(compare("--baseline kept --rank 0"), 0) << last;
}

TEST_F(ModuleGates, ACallMustHaveReturned) {
  const Call raised{layer(1), "", forward_entry(scaled(1), "")};
  EXPECT_EQ(gaps_between({healthy(layer(0)), raised}, chain({1, 1})),
            "missing: the target holds no output of " + layer(1));
  EXPECT_EQ(gaps_between(chain({1, 1}), {healthy(layer(0)), raised}),
            "missing: the golden holds no output of " + layer(1));
  EXPECT_EQ(gaps_between({healthy(layer(0)), raised}, {healthy(layer(0)), raised}),
            "missing: the dump holds no output of " + layer(1));
  write_both({raised}, {raised});
  compare("--fail-if NormRelativeErr>0.1 --allow-partial");
  EXPECT_THAT(gaps(), StartsWith("nothing_to_judge: no output was compared"));
}

TEST_F(ModuleGates, RanksAndStepsThatOneSideLacksAreMissing) {
  for (const char* dump : {"step0/rank0", "step0/rank1", "step1/rank0"})
    write(fmt::format("golden/{}", dump), model());
  write("target/step0/rank0", model());
  compare("--fail-on divergence --allow-partial");
  EXPECT_EQ(gaps(), "missing: the target has no partner for golden/step0/rank1, golden/step1/rank0");
  compare("--fail-on divergence --step 0 --rank 0");
  EXPECT_EQ(gaps(), "");
  compare("--fail-on divergence --step 0 --rank 0,2");
  EXPECT_EQ(gaps(), "missing: there is no folder for --rank 2");
  ASSERT_EQ(run("compare -tp target -gp golden -o out"), 0) << last;
  EXPECT_THAT(last.out, StartsWith("Not all was compared: the target has no partner"));
}

TEST_F(ModuleGates, AnEmptyStepIsSkippedUnlessTheOtherSideHasCalls) {
  for (const std::string side : {"target", "golden"}) {
    write(side + "/step0/rank0", model());
    write(side + "/step1/rank0", {});
  }
  write("golden/step2/rank0", {});
  compare("--fail-on divergence");
  EXPECT_EQ(gaps(), "");
  EXPECT_EQ(summary()["results"].size(), 1U);
  EXPECT_THAT(last.err, HasSubstr("skipping target/step1/rank0"));
  write("golden/step1/rank0", model());
  compare("--fail-on divergence --allow-partial");
  EXPECT_THAT(gaps(), StartsWith("nothing_to_judge: in step 1, rank 0, only 0 of 0 nodes"));
  EXPECT_THAT(gaps_between({}, {}), StartsWith("nothing_to_judge"));
}

TEST_F(ModuleGates, AResultWithoutStatisticsIsNotCompared) {
  const Call quantised = returning(layer(1), R"({"type": "torch.Tensor", "dtype": "torch.float8_e4m3fn",
      "shape": [4], "Max": null, "Min": null, "Mean": null, "Norm": null})");
  const Calls golden{healthy(layer(0)), quantised};
  EXPECT_EQ(gaps_between(golden, golden, "--allow-partial"),
            fmt::format("not_compared: the dump has no values for {}.output.0", layer(1)));
  EXPECT_THAT(table().column("Result"), ElementsAre("pass", "pass", "pass", "warning"));
  scratch.write("gate.yaml", "overrides: [{operators: '*.l1.*', fail_if: []}]");
  EXPECT_EQ(gaps_between(golden, golden, "--gate gate.yaml"), "");
  write("target", {returning(layer(0), scaled(1.1)), quantised});
  compare();
  EXPECT_EQ(result()["first_divergence"], layer(0));
}

TEST_F(ModuleGates, AConditionNeedsItsFigure) {
  const Calls calls{healthy(layer(0)),
                    returning(layer(1), R"({"type": "torch.Tensor", "dtype": "torch.float64",
      "shape": [4], "Max": 1, "Min": 0, "Mean": null, "Norm": null})")};
  EXPECT_EQ(gaps_between(calls, calls, "--fail-if MaxRelativeErr>0.1"), "");
  EXPECT_THAT(gaps_between(calls, calls, "--fail-if NormRelativeErr>0.1"), HasSubstr("lack a figure"));
}

TEST_F(ModuleGates, ChecksumsAreComparedEvenIfTheTensorWasSaved) {
  const auto saved = [](const std::string& checksum) {
    return Calls{returning(
        layer(0), tensor_item({.more = fmt::format(R"("data_name": "0.pt", "md5": "{}")", checksum)}))};
  };
  write_both(saved("01"), saved("02"));
  ASSERT_EQ(compare("--fail-on divergence"), 1) << last;
  EXPECT_EQ(result()["first_divergence"], layer(0));
  EXPECT_THAT(table().column("NPU MD5"), ElementsAre("", "01"));
  write_both(saved("01"), saved("01"), {.task = "tensor"});
  for (const std::string side : {"target", "golden"}) scratch.write(side + "/dump_tensor_data/0.pt", "");
  compare();
  EXPECT_THAT(summary()["unreadable"], testing::Contains("target/dump_tensor_data/0.pt"));
}

TEST_F(ModuleGates, ABadCopyIsNamedButNotOneOfUnwrittenMemory) {
  for (const std::string name : {"Tensor.to.0.forward", "Tensor.__setitem__.0.forward"}) {
    const auto copy = [&](double source, double output, const char* device) {
      return Calls{
          {name, "", forward_entry(scaled(source) + "," + scalar_item("str", device), scaled(output))},
          healthy("Torch.mul.0.forward")};
    };
    const std::string gates = "--fail-on divergence,warning --fail-if NormRelativeErr>0.01";
    write_both(copy(1, 9, R"("npu")"), copy(1, 1, R"("cuda")"));
    ASSERT_EQ(compare(gates), 1) << last;
    EXPECT_EQ(result()["first_divergence"], name);
    for (const double both : {1, 9}) {
      write("target", copy(both, both, R"("npu")"));
      EXPECT_EQ(compare(gates), 0) << both << last;
    }
  }
}

TEST_F(ModuleGates, OverflowFailsOnNanInfAndSaturationButNotOnAMask) {
  const auto extremes = [](double max, double min, const char* dtype = "torch.float32") {
    return Calls{returning(layer(0), tensor_item({.max = max, .min = min, .dtype = dtype}))};
  };
  const char* const float16 = "torch.float16";
  for (const auto& [target, golden, status] : std::vector<std::tuple<Calls, Calls, int>>{
           {extremes(1e30, -1), extremes(1, -1), 0},
           {extremes(kInf, -1), extremes(1, -1), 1},
           {extremes(kNan, kNan), extremes(kNan, kNan), 1},
           {extremes(65504, -1, float16), extremes(7e4, -1), 1},
           {extremes(1, -65504, float16), extremes(1, -7e4), 1},
           {extremes(0, -65504, float16), extremes(0, -3.4e38), 0},
           {extremes(0, -65504, float16), extremes(0, -65504, float16), 0},
           {extremes(0, -kInf), extremes(0, -kInf), 0}}) {
    write_both(target, golden);
    EXPECT_EQ(compare("--fail-on overflow"), status) << target.front().entry << last;
    EXPECT_EQ(failures().size(), status);
    EXPECT_EQ(graph("--fail-on overflow"), status) << target.front().entry << last;
  }
}

TEST_F(ModuleGates, OverflowIsTheOnlyGateThatNeedsNoGolden) {
  const std::string alone = "graph-visualize -tp target -o out --json --fail-on ";
  write("target", chain({1, 1}));
  EXPECT_EQ(run(alone + "overflow"), 0) << last;
  run(alone + "overflow,divergence");
  EXPECT_THAT(gaps(), HasSubstr("without a golden"));
  write("target", chain({1, kInf}));
  ASSERT_EQ(run(alone + "overflow"), 1) << last;
  EXPECT_THAT(failures(), ElementsAre(layer(1) + ".output.0 overflow"));
  write("target", {});
  run(alone + "overflow");
  EXPECT_THAT(gaps(), HasSubstr("holds no values"));
}

TEST_F(ModuleGates, TensorsHaveTheRelativeEuclideanDistance) {
  write_tensors("target", {1, 1.25});
  write_tensors("golden", {1, 1});
  EXPECT_EQ(compare("--fail-if RelativeEuclideanDistance>0.25"), 0) << last;
  ASSERT_EQ(graph("--fail-if relativeeuclideandistance>=0.25"), 1) << last;
  EXPECT_EQ(summary()["gate"]["failures"][0]["value"], 0.25);
  write_both(chain({1}), chain({1}));
  compare("--fail-if RelativeEuclideanDistance>0.25");
  EXPECT_TRUE(refused("needs the task `tensor`"));
}

TEST_F(ModuleGates, ABaselineCatchesErrorThatHasGrown) {
  for (const bool has_tensors : {false, true}) {
    const auto write_side = [&](const std::string& side, const std::vector<double>& scales) {
      has_tensors ? write_tensors(side, scales) : write(side, chain(scales));
    };
    write_side("golden", {1, 1});
    write_side("target", {1, 1.001});
    keep_baseline();
    write_side("target", {1, 1.002});
    EXPECT_EQ(compare("--baseline kept"), 0) << last;
    write_side("target", {1, 1.0025});
    ASSERT_EQ(graph("--baseline kept"), 1) << last;
    EXPECT_THAT(failures(), ElementsAre(layer(1) + ".output.0 baseline"));
    EXPECT_EQ(compare("--baseline kept --baseline-factor 3"), 0) << last;
    for (int attempt = 0; attempt < 2; ++attempt)
      EXPECT_EQ(run("compare -tp target -gp golden -o kept --baseline kept"), 1) << last;
    write_side("target", {1});
    ASSERT_EQ(compare("--baseline kept --allow-partial"), 1) << last;
    EXPECT_THAT(failures(), ElementsAre(layer(1) + ".output.0 baseline"));
  }
  write_both(chain({1}), chain({1}));
  compare("--baseline kept");
  EXPECT_TRUE(refused("no table of compare for statistics dumps"));
}

TEST_F(ModuleGates, ABaselineAllowsTheLastBitOfAStatisticAndNoOtherChecksum) {
  write_both(chain({1}, "torch.bfloat16"), chain({1}));
  keep_baseline();
  write("target", chain({1 + 0x1p-7}, "torch.bfloat16"));
  EXPECT_EQ(compare("--baseline kept"), 0) << last;
  write("target", chain({1 + 0x1p-6}, "torch.bfloat16"));
  EXPECT_EQ(compare("--baseline kept"), 1) << last;

  const auto checked = [](const char* sum) { return Calls{returning(layer(0), tensor_item({.more = sum}))}; };
  write_both(checked(R"("md5": "01")"), checked(R"("md5": "01")"));
  keep_baseline();
  EXPECT_EQ(compare("--baseline kept"), 0) << last;
  write("target", checked(R"("md5": "02")"));
  EXPECT_EQ(compare("--baseline kept"), 1) << last;
}

TEST_F(ModuleGates, EachDumpHasItsOwnBaseline) {
  for (const std::string dump : {"/step0/proc11", "/step1/proc11"}) {
    write("target" + dump, chain({dump == "/step0/proc11" ? 1.0 : 1.1}));
    write("golden" + dump, chain({1}));
  }
  keep_baseline();
  std::filesystem::rename(scratch.path("target/step1/proc11"), scratch.path("target/step1/proc22"));
  EXPECT_EQ(compare("--baseline kept"), 0) << last;
  EXPECT_EQ(compare("--baseline kept --step 1"), 0) << last;
  compare("--baseline kept/" + scratch.list("kept").front());
  EXPECT_EQ(gaps(), "missing: in step 1, rank 0, the baseline lacks this result");
  write("target/step0/proc11", chain({1.1}));
  ASSERT_EQ(compare("--baseline kept"), 1) << last;
  EXPECT_EQ(summary()["gate"]["failures"][0]["result"], "step 0, rank 0");
  run("compare -tp target/step0 -gp golden/step0 -o out --baseline kept");
  EXPECT_TRUE(refused("--step"));

  keep_baseline("--step 1");
  compare("--baseline kept");
  EXPECT_TRUE(refused("does not say whether"));
}

/// The only immaterial parts of these runs are the empty last step, and construct.json, as the names nest
/// too.
TEST_F(ModuleGates, NoGatePassesAfterARandomLoss) {
  const Texts gates{"--fail-on divergence",         "--fail-on error",    "--fail-on warning",
                    "--fail-on unmatched",          "--fail-on overflow", "--baseline kept",
                    "--fail-if NormRelativeErr>0.1"};
  const Texts dumps{"step0/rank0", "step0/rank1", "step1/rank0", "step1/rank1"};
  Dice dice(16);
  for (int round = 0; round < 60; ++round) {
    for (const std::string side : {"target/", "golden/"}) {
      for (const std::string& dump : dumps) write(side + dump, model());
      write(side + "step2/rank0", {});
    }
    if (round == 0) keep_baseline();
    const std::string options = dice.pick_from(gates) + dice.pick({"", " -fm"});
    const bool is_graph = dice.one_in(2);
    const auto judge = [&] { return is_graph ? graph(options) : compare(options); };
    ASSERT_EQ(judge(), 0) << options << last;

    const std::string side = dice.pick({"target/", "golden/"});
    const std::string folder = side + dice.pick_from(dumps);
    const std::string file = scratch.path(folder + "/dump.json");
    Calls calls = model();
    const auto call = calls.begin() + dice.between(0, std::ssize(calls) - 1);
    const std::vector<std::pair<bool, std::function<void()>>> losses{
        {true, [&] { std::filesystem::remove_all(scratch.path(side + "step2")); }},
        {true, [&] { std::filesystem::remove(scratch.path(folder + "/construct.json")); }},
        {false, [&] { std::filesystem::remove_all(scratch.path(side + "step1")); }},
        {false, [&] { std::filesystem::remove(file); }},
        {false, [&] { std::filesystem::resize_file(file, dice.bits() % std::filesystem::file_size(file)); }},
        {false, [&] { write(folder, {calls.begin(), call}); }},
        {false, [&] { write(folder, without(calls, call->name)); }},
        {false, [&] {
           call->entry = forward_entry(scaled(1), dice.pick({"", "null"}));
           write(folder, calls);
         }}};
    const auto [is_immaterial, lose] = dice.pick_from(losses);
    lose();
    EXPECT_EQ(judge() == 0, is_immaterial) << "round " << round << ": " << options << last;
    EXPECT_NE(last.status, 3);
  }
}

}  // namespace
}  // namespace ascendtool::test
