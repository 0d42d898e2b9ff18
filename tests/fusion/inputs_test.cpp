// Users' patterns, profiles, and the public interface.

#include <gmock/gmock.h>

#include <filesystem>

#include "ascendtool/advise.h"
#include "fusion/advised.h"
#include "support/errors.h"
#include "support/model_files.h"
#include "support/scratch.h"

namespace ascendtool::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::EndsWith;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Optional;
using Cases = std::vector<std::pair<std::string, std::string>>;

/// Returns rules that have only this pattern.
AdviceInputs only(const std::string& pattern) {
  return {.patterns = "builtin: false\npatterns: [{name: mine, " + pattern + "}]"};
}

TEST(UsersPatterns, GoFirstAndLeaveTheRestToTheBuiltInRules) {
  const std::string outline =
      R"(x Data; c Conv2D x; r Relu c; p MaxPoolV3 r; d MatMul p; s Sigmoid d; m Mul d s;
      after MyGelu m; last Relu after; cpu Cast last imply_type=3)";
  const std::string rules = R"(
classes:                  # a comment
  MyGelu: elementwise
patterns:
  - name: conv_act_pool
    chain: [Conv2D, elementwise, [MaxPool, "MaxPoolV3"]]
  - name: 'silu'
    nodes: {x: cube, gate: Sigmoid, mul: Mul}
    edges: [[x, gate], [x, mul], [gate, mul]]
  - {name: too_late, chain: [Conv2D, Relu]}
)";
  const Advised all = advised(outline, {.patterns = rules});
  EXPECT_EQ(all.groups, "d+s+m c+r+p after+last");
  EXPECT_EQ(all.patterns, "silu conv_act_pool vector_chain");
  EXPECT_EQ(all.saved_bytes, "80 64 32");
  EXPECT_EQ(all.blocked, "");
  EXPECT_EQ(all.findings, "aicpu:cpu");
  EXPECT_THAT(all.warnings, HasSubstr("too_late"));

  const Advised target = advised(outline, {.patterns = "builtin: false" + rules});
  EXPECT_EQ(target.groups, "d+s+m c+r+p");
  EXPECT_EQ(target.findings, "");
}

TEST(UsersPatterns, MatchesAreTakenInTheOrderOfTheDeclaredNodes) {
  const std::string outline = "a Abs; b Abs; n Neg b; m Neg a b";
  EXPECT_EQ(advised("a Abs; b Abs; m Neg b a", only("chain: [Abs, Neg]")).groups, "a+m");
  EXPECT_EQ(advised(outline, only("nodes: {to: Neg, from: Abs}, edges: [[from, to]]")).groups, "a+m b+n");
  EXPECT_EQ(advised("e0 Relu" + relu_chain(4), only("chain: [Relu, Relu]")).groups, "e0+e1 e2+e3");
}

TEST(UsersPatterns, NeedDataEdgesAndNoCycleButKnowNoOtherLimit) {
  for (const auto& [outline, groups] : Cases{{"a Custom dims=-1; b Relu a reads=4 dims=64", "a+b"},
                                             {"a Custom; b Relu a a a a a a a", "a+b"},
                                             {"a Custom; b Relu ^a", ""},
                                             {"a Custom; b Relu a imply_type=3", ""},
                                             {"a Custom; p MaxPool a; b Relu a p", ""},
                                             {"a Custom; p MaxPool a; b Relu a p; c Relu a", "a+c"}}) {
    const Advised result = advised(outline, only("chain: [other, Relu]"));
    EXPECT_EQ(result.groups, groups) << outline;
    EXPECT_EQ(result.blocked, "") << outline;
  }
  std::string thirty = "Relu";
  for (int i = 1; i < 30; ++i) thirty += ", Relu";
  EXPECT_EQ(advised("e0 Relu" + relu_chain(29), only("chain: [" + thirty + "]")).patterns, "mine");
}

TEST(UsersPatterns, TheirGroupsCountInTheCyclesOfOthers) {
  const Advised result = advised("a Relu; u Custom; p MaxPool a; q MaxPool u; v Custom u p; b Add a q",
                                 {.patterns = "patterns: [{name: mine, chain: [Custom, Custom]}]"});
  EXPECT_EQ(result.groups, "u+v");
  EXPECT_EQ(result.blocked, "a>b:cycle");
}

TEST(UsersPatterns, AMisspeltTypeIsPointedOut) {
  EXPECT_THAT(advised("c Conv2D; r Relu c", only("chain: [Conv2d, Relu]")).warnings,
              AllOf(HasSubstr("Conv2d"), HasSubstr("Conv2D")));
}

TEST(UsersPatterns, AMisspeltTypeAmongTheClassesIsPointedOut) {
  EXPECT_THAT(advised("a Softmax", {"classes: {softmax: elementwise}"}).warnings,
              HasSubstr("did you mean Softmax"));
  EXPECT_EQ(advised("a Softmax", {"classes: {MyGelu: elementwise}"}).warnings, "");
}

TEST(UsersPatterns, AFileThatAsksForNothingIsPointedOut) {
  for (const char* rules : {"\n", "# to do", "patterns:", "builtin: true"})
    EXPECT_THAT(advised("a Relu", {rules}).warnings, ContainsRegex("rules.yaml.*changes nothing")) << rules;
  EXPECT_THAT(advised("a Relu", {"builtin: false"}).warnings, HasSubstr("nothing can be found"));
}

TEST(UsersPatterns, ErrorsNameTheFileAndTheWord) {
  for (const auto& c :
       Cases{{"patterns: [{name: a", "line"},
             {"builtin: true\npaterns: []", "line 2.*paterns"},
             {"builtin: perhaps", "perhaps"},
             {"classes:\n  A: cube\n  B: vectorial", "line 3.*vectorial"},
             {"classes:\n  MyGelu:", "MyGelu needs one class"},
             {"classes: {A: excluded}", "excluded"},
             {"patterns: [{name: a, chian: [A, B]}]", "chian"},
             {"patterns: [{chain: [A, B]}]", "name"},
             {"patterns: [{name: a, nodes: {p: A, q: B}, edges: [[p, ghost]]}]", "ghost"},
             {"patterns: [{name: a, nodes: {p: A, q: B}, edges: [[p]]}]", "edge"},
             {"patterns: [{name: a, chain: [A, []]}]", "node"},
             {"patterns: [{name: lonely, chain: [A]}]", "lonely"},
             {"patterns: [{name: mixed, chain: [A, B], nodes: {p: A}}]", "mixed"},
             {"patterns: [{name: apart, nodes: {p: A, q: B, r: C}, edges: [[p, q]]}]", "apart"}}) {
    EXPECT_THAT(error_of([&] { advised("x Data", {.patterns = c.first}); }),
                AllOf(HasSubstr("rules.yaml"), ContainsRegex(c.second)))
        << c.first;
  }
}

TEST(Profiles, AnOperatorsTimeIsTheMeanOfItsNumbers) {
  const Advised result =
      advised(R"(a,"1" Relu; b Relu a,"1")", {.profile = "\xEF\xBB\xBF"
                                                         "Task Duration(us),Shapes, Op Name \r\n"
                                                         R"(10,"1,2","a,""1""")"
                                                         "\r\n"
                                                         R"( 20	,,"a,""1""")"
                                                         "\r\n"
                                                         "N/A,,b\r\n4,, b \r\n1000,,B\r\n1000,,b_1\r\n"});
  EXPECT_EQ(result.time_us, "19");
  EXPECT_EQ(result.saved_us, "4");
  EXPECT_EQ(result.warnings, "");
}

TEST(Profiles, AnOperatorWithoutANumberHasNoTime) {
  const Advised result =
      advised("a Relu; b Relu a", {.profile = "Name,Duration(us)\na,1\nb,N/A\nb,soon\nb,-3\nb,1e300\n"});
  EXPECT_EQ(result.time_us, "null");
  EXPECT_THAT(result.warnings, HasSubstr("soon"));
}

TEST(Profiles, WhatIsMissingIsPointedOut) {
  const std::string ratios = ",mac_ratio,aiv_vec_ratio,scalar_ratio,mte1_ratio,mte2_ratio,mte3_ratio\n";
  for (const auto& [rest, warning] :
       Cases{{ratios + "a,20,0,0,0,0,0,0", "^$"},
             {"\na,19", "^$"},
             {ratios + "a,20,N/A,0.5,0,N/A,0,0", "^$"},
             {"\na,20", "no pipe ratios"},
             {ratios + "a,20,N/A,N/A,N/A,N/A,N/A,N/A", "no pipe ratios"},
             {",mac_ratio,Vector,scalar_ratio,mte1_ratio,mte2_ratio\na,20,0,1,0,0,0",
              "no column mte3_ratio or vec_ratio,"},
             {ratios + "a,1,high,0,0,0,0,low", "line 2.*mac_ratio.*high.*2 such cells"},
             {"\na,1\nName,Duration(us)\nTotal,1", "left out 2 rows.*line 3"},
             {"\na,N/A", "no operator of the model a duration"},
             {"\na,1\na,fast\na,-1", "line 3.*fast.*2 such cells"}}) {
    EXPECT_THAT(advised("a Relu", {.profile = "Name,Duration(us)" + rest + "\n"}).warnings,
                ContainsRegex(warning))
        << rest;
  }
}

class AdviseApi : public testing::Test {
 protected:
  void write_profile(const std::string& name, const std::string& rows) const {
    scratch.write("prof/" + name, "Op Name,Task Duration(us)\n" + rows);
  }
  AdviseResult with_profile(std::string_view name = "prof") const {
    return advise_fusions({model, scratch.path(name)});
  }
  std::optional<double> saved_us() const { return with_profile().recommendations.at(0).saved_us; }

  Scratch scratch;
  std::string model = scratch.write("model.om", om_of("x Data; conv Conv2D x; relu Relu conv"));
};

TEST_F(AdviseApi, ReturnsTheGroupsAndWritesNothing) {
  const AdviseResult result = advise_fusions({model});
  EXPECT_THAT(result.recommendations,
              ElementsAre(FieldsAre("main", "cube_vector", ElementsAre("conv", "relu"),
                                    ElementsAre("Conv2D", "Relu"), Optional(32U), std::nullopt)));
  EXPECT_THAT(result.warnings, IsEmpty());
  EXPECT_THAT(scratch.list(), ElementsAre("model.om"));
  const std::string rules = scratch.write("rules.yaml", "patterns: [{name: absent, chain: [A, B]}]");
  EXPECT_THAT(advise_fusions({.model_path = model, .patterns_path = rules}).warnings,
              ElementsAre(HasSubstr("absent")));
}

TEST_F(AdviseApi, AFolderGivesEveryOpSummaryOrElseTheKernelDetails) {
  scratch.write("prof/a/kernel_details.csv", "Name,Duration(us)\nconv,100\nrelu,50\n");
  EXPECT_EQ(saved_us(), 50);
  write_profile("a/b/op_summary_slice_0.csv", "conv,100\nrelu,1\nrelu,2\n");
  write_profile("c/op_summary_slice_1.csv", "relu,6\n");
  write_profile("op_statistic.csv", "relu,70\n");
  write_profile("op_summary.csv.bak", "relu,70\n");
  std::filesystem::create_directory_symlink(scratch.path("prof"), scratch.path("prof/c/loop"));
  EXPECT_EQ(saved_us(), 3);
}

TEST_F(AdviseApi, UnreadableProfilesAreListedBesideTheResult) {
  write_profile("op_summary_1.csv", "conv,100\nrelu,5\nrel");
  scratch.write("prof/op_summary_2.csv", "Op Name,Other\nrelu,1\n");
  EXPECT_THAT(with_profile().unreadable_files, ElementsAre(EndsWith("_1.csv"), EndsWith("_2.csv")));
  EXPECT_EQ(saved_us(), 5);
}

TEST_F(AdviseApi, AProfileThatGivesNothingIsAnError) {
  write_profile("foreign/op_summary.csv", "other,1\n");
  scratch.write("prof/bad/op_summary.csv", "Op Name,Other\nrelu,1\n");
  scratch.make_folder("prof/empty");
  for (const char* name :
       {"prof/foreign", "prof/bad", "prof/bad/op_summary.csv", "prof/empty", "prof/missing"})
    EXPECT_THAT(error_of([&] { with_profile(name); }), HasSubstr(name));
}

TEST_F(AdviseApi, APathTooHighOrTooLowIsToldWhatToPass) {
  write_profile("output/op_summary_1.csv", "relu,1\n");
  scratch.write("prof/output/op_statistic.csv", "OP Type,Count\nRelu,1\n");
  scratch.write("prof/device_0/sample.json", "{}");
  for (const char* name : {"prof/device_0", "prof/output/op_statistic.csv"})
    EXPECT_THAT(error_of([&] { with_profile(name); }), ContainsRegex("; pass .*prof/output/op_summary_1.csv"))
        << name;

  scratch.write("net/dump/ge_proto_1_PreRun.txt", "");
  scratch.write("net/dump/ge_proto_2_Build.txt", "");
  scratch.write("net/dump/logs/run.log", "");
  scratch.write("net/mine.yaml", "");
  const auto with_model = [&](const char* name) {
    return error_of([&] { advise_fusions({scratch.path(name)}); });
  };
  EXPECT_THAT(with_model("net"), ContainsRegex("2 models; pass one of .*_Build.txt, .*_PreRun.txt"));
  EXPECT_THAT(with_model("net/dump/logs"), ContainsRegex("it has run.log.*; pass .*_Build.txt"));
  EXPECT_THAT(error_of([&] { advise_fusions({.model_path = model, .patterns_path = scratch.path("net")}); }),
              ContainsRegex("is a folder.*; pass .*net/mine.yaml"));
}

}  // namespace
}  // namespace ascendtool::test
