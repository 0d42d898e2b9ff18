// `ascendtool compare` on whole networks: the result file, verdicts and exit statuses.

#include <fmt/core.h>

#include <filesystem>

#include "base/text/text.h"
#include "cli/compare_fixture.h"
#include "support/paths.h"

namespace ascendtool::test {
namespace {

using nlohmann::json;
using testing::_;
using testing::Contains;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::MatchesRegex;
using testing::Not;
using testing::StartsWith;

using Compare = CompareFixture;

/// The columns between Shape and CompareFailReason.
Texts metric_columns(const ResultTable& table) {
  return {std::ranges::find(table.header(), "Shape") + 1, table.header().end() - 1};
}

TEST_F(Compare, WritesTheResultOfMsaccucmp) {
  write_network({{"x", "Data"}, {"conv", "Conv2D", {"x:0"}, Texts{"conv", "bn"}, {{"bn"}}}});
  write_dump("npu/Conv2D.conv", {.inputs = {{.values = {1, 2}, .address = 64}}, .outputs = {half({3, 4})}});
  write_golden("bn", {{4, 3}, Shape{1, 2}});
  ASSERT_EQ(compare_network(), 0) << last;
  EXPECT_THAT(file(), MatchesRegex("out/result_[0-9]{14}\\.csv"));
  const std::string csv = scratch.read(file());
  EXPECT_THAT(
      csv,
      StartsWith(
          "Index,OpType,NPUDump,DataType,Address,GroundTruth,DataType,TensorIndex,Shape,"
          "CosineSimilarity,MaxAbsoluteError,AccumulatedRelativeError,RelativeEuclideanDistance,"
          "KullbackLeiblerDivergence,StandardDeviation,MeanAbsoluteError,RootMeanSquareError,"
          "MaxRelativeError,MeanRelativeError,CompareFailReason\r\n0,Data,x,NaN,NaN,x,NaN,NaN,NaN,NaN,"));
  EXPECT_THAT(csv, HasSubstr("\r\n1,Conv2D,conv,NaN,64,\"conv,bn\",NaN,conv:input:0,[2],NaN,"));
  // The divergence is 23 ln 2, less what the normalising takes.
  EXPECT_THAT(csv,
              HasSubstr("\r\n1,Conv2D,conv,float16,NaN,\"conv,bn\",float32,conv:output:0,\"[1,2]\",0.960000,"
                        "1.000000,0.583333,0.282843,15.94238"));
  EXPECT_THAT(csv,
              testing::EndsWith(",\"(3.500;0.500),(3.500;0.500)\",1.000000,1.000000,0.333333,0.291667,\r\n"));
  EXPECT_EQ(summary()["compared"], 1);
  EXPECT_EQ(summary()["not_compared"], 2);
}

TEST_F(Compare, HasEachVerdictAndSaysItFirst) {
  struct Case {
    std::vector<double> errors;
    std::string options, verdict, headline;
    json first;
  };
  const std::vector<Case> cases{
      {{0.001, 0.007}, "", "none", "No divergence", nullptr},
      {{0.001, 0.008}, "", "divergence", "The error starts at op2 (Relu)", "op2"},
      {{0.001, 0.008}, "--tolerance 0.01", "none", "No divergence", nullptr},
      {{0.001, 0.007}, "--tolerance 1e-4 -alg 0", "divergence", "The error starts at op1", "op1"},
      {{0.007, 0.013, 0.025, 0.049, 0.09}, "", "accumulates", "The error accumulates", nullptr}};
  for (const Case& c : cases) {
    write_chain(c.errors);
    ASSERT_EQ(compare_network(c.options), 0) << last;
    EXPECT_EQ(summary()["verdict"], c.verdict) << c.options;
    EXPECT_EQ(summary()["first_divergence"], c.first) << c.options;
    run("-m npu -g golden -f model.json " + c.options);
    EXPECT_THAT(last.out, StartsWith(c.headline));
    EXPECT_THAT(last.out, HasSubstr(fmt::format("Compared {} of {}", c.errors.size(), c.errors.size() + 1)));
  }
}

TEST_F(Compare, BlamesDifferingInputsOnTheData) {
  write_chain({0.5});
  write_dump("npu/Relu.op1", {.inputs = {off_by(0.5)}, .outputs = {off_by(0.5)}});
  write_golden("x");
  ASSERT_EQ(compare_network(), 0) << last;
  EXPECT_EQ(summary()["verdict"], "inputs_differ");
  EXPECT_EQ(summary()["first_divergence"], "x");
}

TEST_F(Compare, DoesNotLookLikeAPassWhenLittleWasCompared) {
  write_chain({0, 0, 0});
  std::filesystem::remove_all(scratch.path("golden"));
  write_golden("op1");
  ASSERT_EQ(run("-m npu -g golden -f model.json"), 0) << last;
  EXPECT_THAT(last.out, StartsWith("Inconclusive"));
}

TEST_F(Compare, OrdersColumnsAsAlgDoes) {
  write_chain({0});
  for (const char* list : {"7,0,7", "7 0", "RootMeanSquareError,0,Nope"}) {
    ASSERT_EQ(compare_network(fmt::format("-alg {}", list)), 0) << last;
    EXPECT_THAT(metric_columns(table()), ElementsAre("RootMeanSquareError", "CosineSimilarity")) << list;
  }
  compare_network("-alg ALL");
  EXPECT_EQ(metric_columns(table()).size(), 10U);
}

TEST_F(Compare, NotesAMissingCosineOnlyIfItIsShown) {
  write_chain({-1});
  ASSERT_EQ(compare_network(), 0) << last;
  EXPECT_EQ(table().cell("op1:output:0", "CosineSimilarity"), "NaN");
  EXPECT_NE(table().cell("op1:output:0", "CompareFailReason"), "");
  compare_network("-alg 1");
  EXPECT_EQ(table().cell("op1:output:0", "CompareFailReason"), "");
}

TEST_F(Compare, SelectsOperatorsBySequence) {
  write_chain({0, 0, 0, 0, 0});
  const std::vector<std::pair<std::string, Texts>> cases{{"-r 1,4,2", {"1", "3", "4"}},
                                                         {"--range 2,-1,2", {"2", "4", "5"}},
                                                         {"-r ,,", {"1", "2", "3", "4", "5"}},
                                                         {"--select 5,2,9", {"2", "5"}}};
  for (const auto& [options, sequences] : cases) {
    ASSERT_EQ(compare_network(options), 0) << last;
    EXPECT_EQ(table().column("OpSequence"), sequences) << options;
    EXPECT_EQ(table().column("Index"), sequences) << options;
  }
  EXPECT_THAT(last.err, HasSubstr("skipping 9"));
}

TEST_F(Compare, MaxCountsBytesOfMine) {
  write_chain({0});
  write_output("npu/Relu.op1", half({2, 4, 6, 8}));
  for (const auto& [bytes, error] :
       {std::pair(1, "1.000000"), {5, "2.000000"}, {99, "4.000000"}, {0, "4.000000"}}) {
    ASSERT_EQ(compare_network(fmt::format("-max {}", bytes)), 0) << last;
    EXPECT_EQ(table().cell("op1:output:0", "MaxAbsoluteError"), error) << bytes;
    EXPECT_EQ(table().cell("op1:output:0", "Shape"), "[4]");
  }
}

TEST_F(Compare, ReadsBothVersionsUnderV1) {
  write_chain({0, 0});
  write_dump("npu/Relu.op1", {.outputs = {off_by(0)}, .version = 1});
  ASSERT_EQ(compare_network("-v 1"), 0) << last;
  EXPECT_EQ(summary()["compared"], 2);
  EXPECT_EQ(compare_network(), 3);
  EXPECT_THAT(last.err, HasSubstr("-v 1"));
}

TEST_F(Compare, DetectsOverflowInFloat16Alone) {
  write_chain({1e6, 0, 0, 0});
  write_output("npu/Relu.op2", half({1, 2, kNan, 65472}));
  write_output("npu/Relu.op3", half({kNan, 2, 3, -65504}));
  write_output("npu/Relu.op4", half({kInf}));
  ASSERT_EQ(compare_network("-overflow_detection"), 0) << last;
  EXPECT_THAT(table().column("OverFlow"), ElementsAre("NaN", "NaN", "NO", "YES", "YES"));
}

TEST_F(Compare, Advises) {
  const Tensor low{{4, 3, 2, 1}};
  const auto advice = [&](std::string_view options) {
    EXPECT_EQ(compare_network(options, {"-advisor"}), 0) << last;
    return scratch.read("out/advisor_summary.txt");
  };
  const auto says = [](const char* type, const char* index) {
    return MatchesRegex(
        fmt::format("Detection Type: {}\nOperator Index: {}\nExpert Advice: [^\n]+\n", type, index));
  };
  write_chain({0, 0});
  EXPECT_THAT(advice(""), says("Global Consistency", "NA"));
  EXPECT_THAT(advice("-alg 1"), says("NA", "NA"));
  write_output("npu/Relu.op1", low);
  const std::string only_earlier = advice("");
  EXPECT_THAT(only_earlier, says("Global Consistency", "1"));
  write_output("npu/Relu.op2", low);
  EXPECT_NE(advice(""), only_earlier);
  write_output("npu/Data.x", low);
  write_golden("x");
  EXPECT_THAT(advice(""), says("Input Inconsistent", "0"));
  write_output("npu/Relu.op2", half({1, 2, 3, 65504}));
  EXPECT_THAT(advice("-alg 1"), says("FP16 Overflow", "2"));

  ASSERT_EQ(compare_network("-advisor -s 1"), 0) << last;
  EXPECT_EQ(scratch.list("out").size(), 1U);
  EXPECT_THAT(table().header(), Not(Contains("OverFlow")));
}

TEST_F(Compare, ADamagedFileCostsOnlyItsRows) {
  write_chain({0, 0, 0, 0});
  const std::string dump = write_dump("npu/Relu.op1", {});
  const std::string golden = "golden/op2.0.1700000000000000.npy";
  scratch.write(dump, "short");
  scratch.write(golden, "not an array");
  write_dump("npu/Relu.op3", {.inputs = {off_by(0)}, .outputs = {off_by(0)}});
  scratch.write("npu/Relu.op4.1.2.3", "an earlier run, which is not opened");
  ASSERT_EQ(compare_network(), 3) << last;
  EXPECT_THAT(tensors(),
              ElementsAre("NaN", "NaN", "op2:output:0", "op3:input:0", "op3:output:0", "op4:output:0"));
  EXPECT_THAT(table().column("MaxAbsoluteError"),
              ElementsAre("NaN", "NaN", "NaN", "NaN", "0.000000", "0.000000"));
  EXPECT_EQ(summary()["unreadable"], json({dump, golden}));
  EXPECT_THAT(last.err, HasSubstr(dump));
  EXPECT_THAT(last.err, HasSubstr(golden));
}

TEST_F(Compare, RowsWithoutMetricsGiveTheirCauseAndExitZero) {
  write_chain({0, 0, 0, 0, 0});
  write_output("npu/Relu.op2", {{1, 2, 3}});
  write_output("npu/Relu.op3", {});
  write_output("npu/Relu.op4", {.values = {1, 2, 3, 4}, .type_code = 13});
  write_output("npu/Relu.op5", {.values = {1, 2, 3, 4}, .format = static_cast<Format>(48)});
  ASSERT_EQ(compare_network(), 0) << last;
  EXPECT_THAT(table().column("CompareFailReason"),
              ElementsAre(HasSubstr("no dump"), "", HasSubstr("shapes differ"), HasSubstr("empty"),
                          HasSubstr("STRING"), HasSubstr("FRACTAL_Z_WINO")));
  EXPECT_THAT(last.err, ContainsRegex("Relu.op2.*op2.0.1700000000000000.npy"));
}

TEST_F(Compare, ResultsDoNotDependOnJobs) {
  std::filesystem::create_directory_symlink(source_path("examples/faulty-network"), scratch.path("n"));
  const auto results = [&](int jobs) {
    EXPECT_EQ(compare(fmt::format("-m n/npu -g n/golden -f n/model.json --fail-if MaxAbsoluteError>0.01 "
                                  "--report out/page.html --junit out/junit.xml --jobs {}",
                                  jobs)),
              1)
        << last;
    return scratch.read(file(0)) + scratch.read(file(1)) + scratch.read(file(2)) + summary()["gate"].dump();
  };
  const std::string alone = results(1);
  EXPECT_TRUE(results(2) == alone);
  EXPECT_TRUE(results(16) == alone);
}

TEST_F(Compare, HostileNamesStayText) {
  const std::string name = "=A1,\"<script>&\x1b[2J";
  write_network({{name, "@type"}});
  write_output("npu/T." + name, off_by(1));
  write_golden(name);
  ASSERT_EQ(compare_network("--junit out/junit.xml --report out/page.html --fail-on divergence"), 1) << last;
  EXPECT_EQ(summary()["first_divergence"], name);
  EXPECT_THAT(table().rows().at(0),
              ElementsAre("0", "'@type", "'" + name, _, _, "'" + name, _, "'" + name + ":output:0", _, _, _,
                          _, _, _, _, _, _, _, _, _));
  EXPECT_THAT(scratch.read("out/junit.xml"), HasSubstr("=A1,&quot;&lt;script&gt;&amp;?[2J:output:0"));
  const std::string page = scratch.read("out/page.html");
  EXPECT_FALSE(contains(page, "\"<script>&"));
  EXPECT_TRUE(contains(page, "\\u003cscript>&"));

  for (const char* options : {"--fail-on divergence", "-op x", "-advisor"}) {
    run("-m npu -g golden -f model.json", words(options));
    EXPECT_THAT(last.out + last.err, Not(HasSubstr("\x1b"))) << options;
  }
}

}  // namespace
}  // namespace ascendtool::test
