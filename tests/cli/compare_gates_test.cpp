// The options with which `ascendtool compare` fails a build.

#include <fmt/core.h>

#include <filesystem>

#include "base/text/text.h"
#include "cli/compare_fixture.h"

namespace ascendtool::test {
namespace {

using nlohmann::json;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class Gates : public CompareFixture {
 protected:
  /// Each as "tensor condition".
  Texts failures() const {
    Texts found;
    const json gate = summary().at("gate");
    for (const json& failure : gate.at("failures")) {
      found.push_back(failure.at("tensor").get<std::string>() + " " +
                      failure.at("condition").get<std::string>());
    }
    EXPECT_EQ(gate.at("passed"), last.status != 1);
    return found;
  }

  int gate(std::string_view yaml, std::string_view options = "") {
    scratch.write("gate.yaml", yaml);
    return compare_network(options, {"--gate", "gate.yaml"});
  }

  void keep_baseline() {
    ASSERT_EQ(compare_network(), 0) << last;
    scratch.write("baseline.csv", scratch.read(file()));
  }

  int against_baseline(std::string_view options = "") {
    return compare_network(options, {"--baseline", "baseline.csv"});
  }

  /// The words of "... would have passed" on the terminal, given a run that fails.
  Texts remedy(const std::string& options) {
    EXPECT_EQ(run("-m npu -g golden -f model.json -out out " + options), 1) << last;
    const std::string before = last.out.substr(0, last.out.find(" would have passed"));
    return words(before.substr(before.rfind("; ") + 2));
  }
};

TEST_F(Gates, AccuracyAloneNeverFails) {
  write_chain({0, kNan});
  EXPECT_EQ(compare_network(), 0) << last;
  EXPECT_FALSE(summary().contains("gate"));
  EXPECT_EQ(scratch.list("out").size(), 1U);
}

TEST_F(Gates, DivergenceFailsOnAJumpAlone) {
  write_chain({0.007, 0.013, 0.025, 0.049, 0.09});
  EXPECT_EQ(compare_network("--fail-on divergence"), 0) << last;
  write_chain({0, 0.25, 0.3});
  ASSERT_EQ(compare_network("--fail-on divergence"), 1) << last;
  EXPECT_EQ(summary()["gate"]["failures"],
            json::parse(R"([{"tensor": "op2:output:0", "condition": "divergence", "value": 0.25}])"));
  EXPECT_EQ(table().rows().size(), 4U);
  EXPECT_EQ(compare_network("--fail-on divergence --tolerance 0.26"), 0) << last;
}

TEST_F(Gates, DivergenceFailsOnDifferingInputs) {
  write_chain({0});
  write_dump("npu/Relu.op1", {.inputs = {off_by(kInf)}, .outputs = {off_by(0)}});
  write_golden("x");
  ASSERT_EQ(compare_network("--fail-on divergence"), 1) << last;
  EXPECT_THAT(failures(), ElementsAre("op1:input:0 divergence"));
  EXPECT_EQ(summary()["gate"]["failures"][0]["value"], nullptr);
}

TEST_F(Gates, OverflowImpliesItsColumn) {
  write_chain({0});
  write_output("npu/Relu.op1", half({1, 2, 3, 65472}));
  ASSERT_EQ(compare_network("--fail-on overflow"), 0) << last;
  EXPECT_EQ(table().cell("op1:output:0", "OverFlow"), "NO");
  write_output("npu/Relu.op1", half({1, 2, 3, 65504}));
  ASSERT_EQ(compare_network("--fail-on overflow"), 1) << last;
  EXPECT_THAT(failures(), ElementsAre("op1:output:0 overflow"));
}

TEST_F(Gates, UnmatchedFailsWhereTheNetworkNamesAGolden) {
  write_network({{"fine"}, {"undumped"}, {.name = "added", .origins = Texts{}}, {"empty"}, {"late"}});
  for (const char* name : {"npu/Relu.fine", "npu/Relu.added"}) write_output(name, off_by(0));
  write_output("npu/Relu.empty", {});
  write_golden("fine");
  EXPECT_EQ(compare_network("--fail-on unmatched --allow-partial"), 0) << last;
  for (const Tensor& output :
       {off_by(0), Tensor{{1}}, Tensor{.values = {1, 2, 3, 4}, .format = static_cast<Format>(48)}}) {
    write_output("npu/Relu.late", output);
    ASSERT_EQ(compare_network("--fail-on unmatched --allow-partial"), 1) << last;
    EXPECT_THAT(failures(), ElementsAre("late:output:0 unmatched"));
    write_golden("late");
  }
}

TEST_F(Gates, UnmatchedFailsOnAnyRowWithoutMetricsWithoutANetwork) {
  write_chain({0});
  write_npy("plain/op1.npy", off_by(0));
  EXPECT_EQ(compare("-m plain -g golden --fail-on unmatched,divergence"), 0) << last;
  write_golden("extra");
  ASSERT_EQ(compare("-m plain -g golden --fail-on unmatched"), 1) << last;
  EXPECT_THAT(failures(), ElementsAre("extra unmatched"));
}

TEST_F(Gates, ConditionsJudgeUnroundedValuesOfAnyMetric) {
  write_chain({0.25});
  const std::vector<std::pair<std::string, int>> cases{
      {"MaxAbsoluteError>1", 0},
      {"MaxAbsoluteError>=1", 1},
      {"MaxAbsoluteError<1", 0},
      {"MaxAbsoluteError<=1", 1},
      {" maxabsoluteerror > 9e-1 ", 1},
      {"MaxAbsoluteError<1.1", 1},
      {"RootMeanSquareError>0.6846531", 1},
      {"RootMeanSquareError>0.6846533", 0}};  // it is 0.68465320
  for (const auto& [condition, status] : cases) {
    EXPECT_EQ(compare_network("-alg 0 --fail-if", {condition}), status) << condition << last;
    EXPECT_EQ(table().header().size(), 11U);
  }
  write_output("npu/Relu.op1", {{4, 3, 2, 1}});
  EXPECT_EQ(compare_network("-alg 0 --fail-if KullbackLeiblerDivergence>1"), 1) << last;
  EXPECT_GT(summary()["gate"]["failures"][0]["value"], 1);
}

TEST_F(Gates, FailuresAreInRowOrder) {
  write_chain({0.5, 1});
  ASSERT_EQ(compare_network("--fail-if MaxAbsoluteError>3 --fail-if MaxRelativeError>0.1"), 1) << last;
  EXPECT_THAT(failures(), ElementsAre("op1:output:0 MaxRelativeError>0.1", "op2:output:0 MaxAbsoluteError>3",
                                      "op2:output:0 MaxRelativeError>0.1"));
}

TEST_F(Gates, NanMeetsEveryConditionUnlessBothSidesAgree) {
  struct Case {
    std::vector<double> target, golden;
    std::string condition;
    int status;
  };
  const std::vector<Case> cases{{{1, kNan}, {1, 2}, "MaxAbsoluteError<0", 1},
                                {{1, kNan}, {1, 2}, "MaxAbsoluteError>9", 1},
                                {{0, 0}, {1, 2}, "CosineSimilarity<0", 1},
                                {{0, 0}, {0, 0}, "CosineSimilarity<0.9", 0},
                                {{1, 2, -kInf, kNan}, {1, 2, -kInf, kNan}, "CosineSimilarity<0.9", 0},
                                {{1, 2, -kInf}, {1, 2, -kInf}, "KullbackLeiblerDivergence>0.1", 0},
                                {{-kInf, -kInf}, {-kInf, -kInf}, "MaxAbsoluteError>0", 0},
                                {{1, 3, -kInf}, {1, 2, -kInf}, "MaxAbsoluteError>0.5", 1},
                                {{1, 2, kInf}, {1, 2, -kInf}, "CosineSimilarity<0.9", 1},
                                {{1, -65504}, {1, -3e38}, "MaxAbsoluteError>1", 1}};
  write_chain({0});
  for (const Case& c : cases) {
    write_output("npu/Relu.op1", half(c.target));
    write_golden("op1", {c.golden});
    EXPECT_EQ(compare_network("--fail-if " + c.condition), c.status)
        << testing::PrintToString(c.target) << last;
  }
}

TEST_F(Gates, IgnoreWeightsThatTheCompilerFolded) {
  write_network({{"weight", "Const", {}, Texts{}, {{"bn"}}}, {"conv", "Conv2D", {"weight:0"}}});
  write_dump("npu/Conv2D.conv", {.inputs = {half({9, 9, 9, 65504})}, .outputs = {off_by(0)}});
  write_golden("bn");
  write_golden("conv");
  scratch.write("baseline.csv", "TensorIndex,RelativeEuclideanDistance\nconv:input:0,0\nconv:output:0,0\n");
  EXPECT_EQ(against_baseline("--fail-on divergence,overflow,unmatched --fail-if MaxAbsoluteError>0"), 0)
      << last;
  EXPECT_EQ(summary()["compared"], 2);

  write_dump("npu/Conv2D.conv", {.inputs = {off_by(0)}});
  for (const char* options : {"--fail-on divergence", "--fail-if MaxAbsoluteError>0"}) {
    EXPECT_EQ(compare_network(options), 1) << last;
    EXPECT_THAT(failures(), IsEmpty());
  }
}

TEST_F(Gates, NeverPassOnNothing) {
  write_chain({0});
  for (const char* yaml :
       {"", "fail_if: []", "fail_if: [MaxAbsoluteError>1]\noverrides: [{types: Relu, fail_if: []}]"}) {
    EXPECT_EQ(gate(yaml), 1) << yaml << last;
  }
  run("-m npu -g golden -f model.json --gate gate.yaml");
  EXPECT_THAT(last.out, HasSubstr("never passes on nothing"));
  scratch.write("baseline.csv", "TensorIndex,RelativeEuclideanDistance\n");
  EXPECT_EQ(against_baseline(), 1) << last;
  EXPECT_EQ(compare("-m golden -g golden -q model.json --fail-on overflow"), 1) << last;
}

TEST_F(Gates, TheLastMatchingOverrideReplacesTheConditions) {
  write_chain({1, 1, 1, 1});
  ASSERT_EQ(gate(R"(
fail_on: [overflow]
fail_if: ["MaxAbsoluteError>1"]
overrides:
  - operators: "op[234]"
    fail_if: ["MaxAbsoluteError>2"]
  - operators: [op3, "*4"]
    fail_if: []
  - {operators: op4, types: [Re*], fail_if: MaxAbsoluteError>3}
  - types: [ArgMaxV2]
    fail_if: []
)",
                 "--fail-if MaxRelativeError>0.5"),
            1)
      << last;
  EXPECT_THAT(failures(), ElementsAre("op1:output:0 MaxAbsoluteError>1", "op1:output:0 MaxRelativeError>0.5",
                                      "op2:output:0 MaxAbsoluteError>2", "op4:output:0 MaxAbsoluteError>3"));
  EXPECT_THAT(last.err, ContainsRegex("line 10.*ArgMaxV2.*no row"));
  EXPECT_EQ(table().cell("op1:output:0", "OverFlow"), "NaN");
  EXPECT_EQ(gate("\xEF\xBB\xBF"
                 "fail_if:\r\n- MaxAbsoluteError>4\r\n"),
            0)
      << last;
}

TEST_F(Gates, RefuseWhatTheyDoNotUnderstand) {
  write_chain({0});
  const std::vector<std::pair<std::string, Texts>> options{
      {"--fail-on drift", {"drift"}},
      {"--fail-on=", {"--fail-on"}},
      {"--fail-if CosineSimilarty<1", {"did you mean CosineSimilarity"}},
      {"--fail-if CosineSimilarity", {"--fail-if"}},
      {"--fail-if CosineSimilarity=1", {"--fail-if"}},
      {"--fail-if CosineSimilarity<nan", {"--fail-if"}},
      {"--fail-if StandardDeviation>1", {"StandardDeviation"}},
      {"--fail-if 0<1", {"--fail-if"}},
      {"--gate missing.yaml", {"missing.yaml"}},
      {"--gate a --gate b", {"--gate"}},
      {"--baseline missing.csv", {"missing.csv"}},
      {"--baseline model.json", {"model.json"}},
      {"--baseline a --baseline b", {"--baseline"}},
      {"--baseline-factor 3", {"--baseline"}},
      {"--baseline a --baseline-factor 0", {"--baseline-factor"}},
      {"-map --fail-on unmatched", {"-map"}},
      {"-op op1 --fail-on overflow", {"--fail-on"}},
      {"-op op1 --baseline a", {"--baseline"}}};
  for (const auto& [line, texts] : options) {
    compare_network(line);
    EXPECT_TRUE(refused(texts)) << line;
  }
  for (const char* yaml :
       {"fail_when: []", "fail_on: [drift]", "fail_if: [Nope>1]", "fail_if: []\nfail_if: []", "- a",
        "overrides: [{types: a}]", "overrides: [{fail_if: []}]", "overrides: [{types: [], fail_if: []}]",
        "overrides: [{type: a, fail_if: []}]", "{fail_on: [overflow]},"}) {
    gate(yaml);
    EXPECT_TRUE(refused({"gate.yaml: line "})) << yaml;
  }
}

TEST_F(Gates, JudgeASingleTensor) {
  write_chain({1});
  write_npy("a.npy", off_by(1));
  write_npy("b.npy", off_by(0));
  scratch.write("gate.yaml", "fail_if: [MaxAbsoluteError>3]");
  for (const char* line : {"-m a.npy -g b.npy", "-m npu -g golden -f model.json -op op1"}) {
    EXPECT_EQ(compare(line, words("--fail-if MaxAbsoluteError>4")), 0) << last;
    EXPECT_EQ(compare(line, words("--gate gate.yaml --junit out/junit.xml --report out/page.html")), 1)
        << last;
    EXPECT_THAT(scratch.read("out/junit.xml"), HasSubstr(R"(tests="1" failures="1")"));
    compare(line, words("--fail-on divergence"));
    EXPECT_TRUE(refused({"--fail-on"}));
  }
}

TEST_F(Gates, BaselineAllowsTheFactorAndASlack) {
  write_chain({0.1, 0});
  keep_baseline();
  write_chain({0.2, 0.9e-5, 5});
  EXPECT_EQ(against_baseline("-alg 0"), 0) << last;
  write_chain({0.2001, 1.1e-5});
  ASSERT_EQ(against_baseline(), 1) << last;
  EXPECT_THAT(failures(), ElementsAre("op1:output:0 baseline", "op2:output:0 baseline"));
  write_chain({0.29, kNan});
  ASSERT_EQ(against_baseline("--baseline-factor 3"), 1) << last;
  EXPECT_THAT(failures(), ElementsAre("op2:output:0 baseline"));
}

TEST_F(Gates, ATensorWhoseBaselineIsNanIsJudgedByTheTensorsBeforeIt) {
  const auto write_scores = [&](double error, double masked) {
    write_output("npu/Relu.op2", {{1 + error, 2 + 2 * error, masked}});
  };
  write_chain({0.02, 0});
  write_golden("op2", {{1, 2, -kInf}});
  write_scores(0.03, -kInf);
  keep_baseline();
  ASSERT_EQ(table().cell("op2:output:0", "RelativeEuclideanDistance"), "nan");
  EXPECT_EQ(against_baseline(), 0) << last;
  write_scores(0.05, -kInf);
  ASSERT_EQ(against_baseline(), 1) << last;
  EXPECT_THAT(failures(), ElementsAre("op2:output:0 baseline"));
  write_scores(0, kNan);
  ASSERT_EQ(against_baseline(), 1) << last;
  EXPECT_THAT(summary()["gate"]["not_compared"][0].get<std::string>(), HasSubstr("op2:output:0"));
}

TEST_F(Gates, AResultBesideItsBaselineNeverReplacesIt) {
  const std::string line = "-m npu -g golden -f model.json -out kept ";
  write_chain({0.1});
  ASSERT_EQ(run(line), 0) << last;
  write_chain({0.19});
  EXPECT_EQ(run(line + "--baseline kept"), 0) << last;
  write_chain({0.3});
  for (int attempt = 0; attempt < 2; ++attempt) {
    EXPECT_EQ(run(line + "--baseline ./kept/"), 1) << last;
    EXPECT_THAT(last.out, HasSubstr("0.3, was 0.1"));
  }
  EXPECT_EQ(compare_network("--baseline kept"), 1) << last;
  EXPECT_THAT(scratch.list("out"), testing::SizeIs(1));
  ASSERT_EQ(run(line), 0) << last;
  EXPECT_EQ(compare_network("--baseline kept"), 0) << last;
}

TEST_F(Gates, ABaselineMustKnowMostOfTheRun) {
  write_chain({0, 0, 0});
  scratch.write("baseline.csv", "TensorIndex,RelativeEuclideanDistance\nop1:output:0,0\n");
  ASSERT_EQ(against_baseline(), 1) << last;
  EXPECT_EQ(summary()["gate"]["missing"][0], "the baseline lacks 2 of the 3 compared tensors");
}

TEST_F(Gates, AConventionOfTheTableIsNoPass) {
  write_chain({0});
  write_golden("op1", {{0, 0, 0, 0}});
  EXPECT_EQ(compare_network("--fail-if RelativeEuclideanDistance>9"), 1) << last;
  EXPECT_EQ(table().cell("op1:output:0", "RelativeEuclideanDistance"), "0.000000");
  write_output("npu/Relu.op1", {{100}});
  write_golden("op1", {{1}});
  EXPECT_EQ(compare_network("--fail-if CosineSimilarity<0.9"), 1) << last;
  EXPECT_TRUE(summary()["gate"].contains("nothing_to_judge"));
}

TEST_F(Gates, OverflowFailsOnNanAndInfOfAnyTypeButNotOnAMask) {
  write_chain({0});
  for (const auto& [target, golden, status] : std::vector<std::tuple<double, double, int>>{
           {1, 1, 0}, {kInf, 1, 1}, {kNan, 1, 1}, {kNan, kNan, 1}, {-kInf, -kInf, 0}, {1, kNan, 0}}) {
    write_output("npu/Relu.op1", {.values = {1, target}, .type = ElementType::kBFloat16});
    write_golden("op1", {{1, golden}});
    EXPECT_EQ(compare_network("--fail-on overflow"), status) << target << " " << golden << last;
    EXPECT_EQ(table().cell("op1:output:0", "OverFlow"), "NaN");
  }
}

TEST_F(Gates, BaselineFailsOnRowsThatLostTheirMetrics) {
  write_chain({0, 0, 0, 0});
  keep_baseline();
  EXPECT_EQ(against_baseline("-s 1"), 0) << last;
  write_chain({0, 0, 0});
  write_output("npu/Relu.op2", {{1}});
  scratch.write(write_dump("npu/Relu.op3", {}), "short");
  ASSERT_EQ(against_baseline("--junit out/junit.xml"), 1) << last;
  EXPECT_THAT(failures(),
              ElementsAre("op2:output:0 baseline", "op3:output:0 baseline", "op4:output:0 baseline"));
  EXPECT_THAT(scratch.read("out/junit.xml"), HasSubstr(R"(tests="6" failures="4" errors="0" skipped="1")"));
}

TEST_F(Gates, BaselineJoinsNamesThatTheCsvChanges) {
  write_network({{"-a"}, {" b"}, {"'=c"}, {"d::e,f"}});
  for (const std::string stem : {"-a", "_b", "'=c", "d::e,f"}) {
    write_output("npu/Relu." + stem, off_by(0));
    write_golden(stem);
  }
  keep_baseline();
  EXPECT_EQ(summary()["compared"], 4);
  EXPECT_EQ(against_baseline(), 0) << last;
}

TEST_F(Gates, BaselineMayComeFromMsaccucmpOrASpreadsheet) {
  write_chain({0.3, 0.3});
  for (const char* text :
       {"Index,OpType,NPUDump,DataType,Address,GroundTruth,DataType,TensorIndex,Shape,"
        "RelativeEuclideanDistance,"
        "CompareFailReason\r\n0,Data,x,NaN,NaN,*,NaN,NaN,NaN,NaN,\"no dump, so no result\"\r\n"
        "1,Relu,op1,float32,0,op1,float32,op1:output:0,[4],0.200000,\r\n"
        "2,Relu,op2,float32,0,op2,float32,op2:output:0,[4],0.100000,\r\n",
        "Tensor Index,relative_euclidean_distance\nop1:output:0,0.2\nop2:output:0,0.1\n",
        "Last week\n\nRelativeEuclideanDistance;TensorIndex\n0,2;op1:output:0\n1E-01;op2:output:0\n;;\n"}) {
    scratch.write("baseline.csv", text);
    ASSERT_EQ(against_baseline(), 1) << last;
    EXPECT_THAT(failures(), ElementsAre("op2:output:0 baseline"));
    EXPECT_THAT(last.err, testing::Not(HasSubstr("left out")));
  }
  scratch.write("baseline.csv", "TensorIndex,RelativeEuclideanDistance\nop1:output:0,0.2\nTotal,0.2\n");
  EXPECT_EQ(against_baseline(), 0) << last;
  EXPECT_THAT(last.err, HasSubstr("baseline.csv: left out 1 row"));
  for (const char* text :
       {"TensorIndex,CosineSimilarity\nop1:output:0,1\n",
        "TensorIndex,RelativeEuclideanDistance\nop1:output:0,#VALUE!\n",
        "TensorIndex,RelativeEuclideanDistance,MeanRelativeError,CompareFailReason\nop1:output:0,0.0",
        "TensorIndex,RelativeEuclideanDistance\nop1:output:0,1\nop2:out"}) {
    scratch.write("baseline.csv", text);
    against_baseline();
    EXPECT_TRUE(refused({"baseline.csv"})) << text;
  }
}

TEST_F(Gates, JudgeEveryResultOfABatch) {
  const std::string batch = "-m 2024 -g golden -f graphs ";
  write_chain({0.001}, "2024/0/model/1/0");
  write_chain({0.001}, "2024/1/model/1/0");
  scratch.write("graphs/model.json", scratch.read("model.json"));
  ASSERT_EQ(compare(batch + "--fail-on divergence -out earlier"), 0) << last;
  EXPECT_EQ(compare(batch + "--baseline earlier"), 0) << last;
  write_chain({0.1}, "2024/1/model/1/0");
  for (const char* options :
       {"--baseline earlier", "--fail-on divergence", "--fail-if MaxRelativeError>0.05"}) {
    ASSERT_EQ(compare(batch + options), 1) << last;
    EXPECT_EQ(failures().size(), 1U);
    EXPECT_EQ(summary()["gate"]["failures"][0]["result"], "1_model_0");
  }
  EXPECT_EQ(compare(batch + "--baseline earlier --device 0"), 0) << last;
  std::filesystem::remove_all(scratch.path("2024/1"));
  ASSERT_EQ(compare(batch + "--baseline earlier"), 1) << last;
  EXPECT_THAT(failures(), ElementsAre("1_model_0 baseline"));
  compare(batch + "--baseline model.json");
  EXPECT_TRUE(refused({"model.json", "folder"}));
}

TEST_F(Gates, TheScanFailsOnAnyAbnormalTensor) {
  write_output("npu/Relu.a", half({1}));
  EXPECT_EQ(compare("-m npu --fail-on overflow"), 0) << last;
  write_dump("npu/Relu.b", {.inputs = {{{kNan}}}, .outputs = {half({1})}});
  ASSERT_EQ(compare("-m npu --fail-on overflow --junit out/junit.xml"), 1) << last;
  EXPECT_THAT(failures(), ElementsAre("b:input:0 overflow"));
  EXPECT_THAT(scratch.read("out/junit.xml"), HasSubstr(R"(tests="3" failures="1")"));
  run("-m npu");
  EXPECT_THAT(last.out, HasSubstr("arrive in b:input:0"));
}

TEST_F(Gates, FailOnAnUnreadableFile) {
  write_chain({0, 1});
  scratch.write(write_dump("npu/Relu.op1", {}), "short");
  EXPECT_EQ(compare_network(), 3) << last;
  EXPECT_EQ(compare_network("--fail-if MaxAbsoluteError>9 --allow-partial"), 1) << last;
  EXPECT_THAT(summary()["gate"]["unreadable"][0].get<std::string>(), HasSubstr("Relu.op1"));
  EXPECT_THAT(last.err, HasSubstr("Relu.op1"));
}

TEST_F(Gates, TheThresholdThatTheTerminalOffersPasses) {
  write_chain({0.001, 0.001});
  keep_baseline();
  write_chain({0.03, 0.25});
  for (const std::string condition :
       {"MaxAbsoluteError>0.1", "MaxAbsoluteError>=1", "CosineSimilarity<=1", "MeanRelativeError<1"}) {
    EXPECT_EQ(compare_network("--fail-if", remedy("--fail-if " + condition)), 0) << condition << last;
  }
  for (const std::string options : {"--fail-on divergence", "--baseline baseline.csv"}) {
    EXPECT_EQ(compare_network(options, remedy(options)), 0) << options << last;
  }
}

TEST_F(Gates, TheTerminalGivesCountsWorstRowsAndCoverage) {
  write_chain({0.5, 1});
  run("-m npu -g golden -f model.json --fail-if MaxAbsoluteError>1");
  EXPECT_THAT(last.out,
              ContainsRegex("MaxAbsoluteError>1: 2 tensors.*\n +op2:output:0 +4\n +op1:output:0 +2\n"));
  run("-m npu -g golden -f model.json --fail-if MaxAbsoluteError>9");
  EXPECT_THAT(last.out, HasSubstr("passed, with 2 of 3 tensors compared"));
}

TEST_F(Gates, JunitHasACaseForEachRow) {
  write_chain({0, 1});
  ASSERT_EQ(compare_network("--junit reports/junit.xml"), 0) << last;
  EXPECT_THAT(scratch.read("reports/junit.xml"), Not(HasSubstr("<failure")));
  ASSERT_EQ(compare_network("--junit reports/junit.xml --fail-on divergence --fail-if MaxAbsoluteError>1"), 1)
      << last;
  EXPECT_EQ(file(1), "reports/junit.xml");
  const std::string xml = scratch.read(file(1));
  EXPECT_THAT(xml, HasSubstr(R"(tests="3" failures="1" errors="0" skipped="1")"));
  EXPECT_THAT(xml, ContainsRegex("name=\"x\"[^\n]*<skipped message=\"no dump"));
  EXPECT_THAT(
      xml,
      ContainsRegex("name=\"op2:output:0\"[^\n]*<failure message=\"divergence[^\n]*MaxAbsoluteError&gt;1"));
}

}  // namespace
}  // namespace ascendtool::test
