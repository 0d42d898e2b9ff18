// No gate on operator dumps passes on what it did not see.

#include <fmt/core.h>

#include <filesystem>

#include "base/text/text.h"
#include "cli/compare_fixture.h"
#include "cli/gate_gaps.h"
#include "tensor/dice.h"

namespace ascendtool::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

class OperatorCompleteness : public CompareFixture {
 protected:
  /// Removes the files of a folder whose names contain `part`.
  void remove(const std::string& folder, const std::string& part) const {
    for (const std::string& name : scratch.list(folder)) {
      if (contains(name, part)) std::filesystem::remove(scratch.path(fmt::format("{}/{}", folder, name)));
    }
  }

  std::string gaps() const { return gaps_in(last); }

  std::string network_gaps(const std::string& options = "") {
    compare_network("--fail-on divergence " + options);
    return gaps();
  }

  /// Writes x -> op1 -> op2 -> the operators of `tail`, of which the last feeds the model's output.
  void write_ending_in(const std::vector<JsonOperator>& tail) {
    write_chain({0, 0});
    std::vector<JsonOperator> operators{{"x", "Data"}, {"op1", "Relu", {"x:0"}}, {"op2", "Relu", {"op1:0"}}};
    operators.insert(operators.end(), tail.begin(), tail.end());
    operators.push_back({"end", "NetOutput", {operators.back().name + ":0"}});
    write_network(operators);
  }
};

TEST_F(OperatorCompleteness, ARunThatDiedFailsEveryGate) {
  write_chain({0, 0, 0, 0});
  ASSERT_EQ(compare_network(), 0) << last;
  scratch.write("baseline.csv", scratch.read(file()));
  remove("npu", "op4");
  for (const char* gate : {"--fail-on divergence", "--fail-on overflow", "--fail-on unmatched",
                           "--fail-if CosineSimilarity<0.9", "--baseline baseline.csv"}) {
    compare_network(gate);
    EXPECT_EQ(gaps(), "missing: the target lacks op4") << gate;
  }
  run("-m npu -g golden -f model.json -out out --fail-on divergence --junit out/j.xml");
  EXPECT_THAT(last.out, StartsWith("Inconclusive: the target lacks op4."));
  EXPECT_THAT(last.out, testing::ContainsRegex("FAILED.*incomplete: the target lacks op4.*--allow-partial"));
  EXPECT_THAT(scratch.read("out/j.xml"), HasSubstr(R"(<failure message="the target lacks op4)"));
  compare("-m npu -f model.json --fail-on overflow");
  EXPECT_EQ(gaps(), "missing: the target lacks op4");
}

TEST_F(OperatorCompleteness, WhatTheUserLeftOutIsNotMissing) {
  write_chain({0, 0, 0, 0});
  for (const char* name : {"op2", "op3"}) remove("npu", name);
  remove("golden", "op4");
  EXPECT_THAT(network_gaps(),
              StartsWith("missing: the target lacks op2, op3; missing: the golden lacks op4:output:0"));
  for (const char* options : {"-s 1", "-r 1,1,1", "--allow-partial"})
    EXPECT_EQ(network_gaps(options), "") << options;
  EXPECT_EQ(summary()["inconclusive"], false);
}

TEST_F(OperatorCompleteness, CastsAloneAreNothingToJudge) {
  write_network({{"x", "Data"}, {"cast", "Cast", {"x:0"}, Texts{}}, {"conv", "Conv2D", {"cast:0"}}});
  write_output("npu/Cast.cast", off_by(0));
  write_golden("x");
  EXPECT_EQ(network_gaps("--allow-partial"), "nothing_to_judge: only 0 of 1 operator could be checked");
}

TEST_F(OperatorCompleteness, OperatorsThatLeaveNoDumpAreNotMissed) {
  write_ending_in({{"send", "Send"},
                   {"clean", "AtomicAddrClean"},
                   {"cast", "Cast", {"op2:0"}, Texts{}},
                   {"op3", "Relu", {"cast:0"}},
                   {"flat", "Reshape", {"op3:0"}}});
  write_dump("npu/Relu.op3", {.outputs = {off_by(0), off_by(7)}});
  write_golden("op3");
  EXPECT_EQ(network_gaps(), "");
}

TEST_F(OperatorCompleteness, OnlyTheBranchThatRanIsExpected) {
  write_chain({0, 0});
  const auto graph_of = [](const std::vector<JsonOperator>& operators) {
    return nlohmann::json::parse(network_json(operators)).at("graph").at(0);
  };
  for (const char* parent : {"Case", "PartitionedCall"}) {
    const nlohmann::json graphs{graph_of({{"parent", parent}}), graph_of({{"other"}}),
                                graph_of({{"op1"}, {"op2"}})};
    scratch.write("model.json", nlohmann::json{{"graph", graphs}}.dump());
    EXPECT_EQ(network_gaps(), parent == std::string("Case") ? "" : "missing: the target lacks other");
  }
}

TEST_F(OperatorCompleteness, TheFinalOutputMustBeCompared) {
  write_ending_in({{"cast", "Cast", {"op2:0"}, Texts{}}});
  EXPECT_EQ(network_gaps(), "missing: the target lacks cast");
  write_output("npu/Cast.cast", off_by(0));
  EXPECT_EQ(network_gaps(), "");
  write_ending_in({{"post", "Relu", {"op2:0"}, Texts{}}});
  write_output("npu/Relu.post", off_by(0));
  EXPECT_EQ(network_gaps(), "missing: the target's final output, of post, has no partner");
}

TEST_F(OperatorCompleteness, ADumpMustHoldItsOutputs) {
  write_ending_in({});
  remove("npu", "op2");
  write_dump("npu/Relu.op2", {.inputs = {off_by(0)}});
  EXPECT_EQ(network_gaps(), "missing: the target holds no output of op2");
  remove("npu", "op2");
  write_output("npu/Relu.op2", {});
  EXPECT_EQ(network_gaps(), "missing: the target holds no output of op2:output:0");

  write_dump("inputs/Relu.a", {.inputs = {off_by(0)}});
  write_dump("all/Relu.a", {.inputs = {off_by(0)}, .outputs = {off_by(0)}});
  for (const auto& [line, named] : std::map<std::string, std::string>{{"-m inputs -g all", "a"},
                                                                      {"-m inputs -g inputs", "any operator"},
                                                                      {"-m inputs", "any operator"}}) {
    compare(line + " --fail-on overflow");
    EXPECT_EQ(gaps(), "missing: the target holds no output of " + named) << line;
  }
}

TEST_F(OperatorCompleteness, OnlyAnOverrideExcusesValuesThatWereNotCompared) {
  write_chain({0, 0, 0});
  scratch.write("gate.yaml", "overrides: [{operators: op2, fail_if: []}]");
  write_golden("op2", {{0, 0, 0, 0}});
  for (const auto& [output, cause] : std::vector<std::pair<Tensor, std::string>>{
           {{{1}}, "the shapes differ for op2:output:0"},
           {{.values = {0, 0, 0, 0}, .type = ElementType::kInt8, .type_code = 0},
            "the dump gives no type for op2:output:0"},
           {{.values = {0, 0, 0, 0}, .type_code = 18},
            "the values of op2:output:0 cannot be decoded or joined"}}) {
    write_output("npu/Relu.op2", output);
    EXPECT_EQ(network_gaps("--allow-partial"), "not_compared: " + cause);
    EXPECT_EQ(network_gaps("--gate gate.yaml"), "");
  }
}

TEST_F(OperatorCompleteness, NothingButNanOnBothSidesIsNoAgreement) {
  write_chain({0, kNan});
  write_golden("op2", off_by(kNan));
  EXPECT_EQ(network_gaps(), "not_compared: both sides have only NaN for op2:output:0");
  EXPECT_EQ(compare_network("-op op2 --fail-if CosineSimilarity<0.9"), 1) << last;
}

TEST_F(OperatorCompleteness, TheScanCannotJudgeBytesWithoutAType) {
  write_dump("npu/exception_info.7", {.inputs = {{.values = {kNan}, .type_code = 0}}});
  compare("-m npu --fail-on overflow");
  EXPECT_TRUE(refused({"nothing was scanned", "without a type"}));
  write_output("npu/Relu.a", half({1}));
  compare("-m npu --fail-on overflow --allow-partial");
  EXPECT_EQ(gaps(),
            "nothing_to_judge: the dump of exception_info.7.1.2.1700000000000001 holds bytes without a "
            "type; give --dtype with a type that fits their size");
}

TEST_F(OperatorCompleteness, TheScanReadsEveryRunOfAnOperator) {
  for (const double value : {1.0, kNan, 1.0}) write_output("npu/Relu.a", half({value}));
  ASSERT_EQ(compare("-m npu --fail-on overflow"), 1) << last;
  EXPECT_EQ(summary()["scanned"], 3);
  EXPECT_EQ(summary()["first_overflow"], "a");
}

TEST_F(OperatorCompleteness, InputsAndOutputsMayBeInTwoFiles) {
  write_ending_in({});
  const Dump inputs{.inputs = {off_by(0)}};
  const Dump outputs{.outputs = {off_by(0.5)}};
  for (const auto& files : {std::vector{inputs, outputs}, std::vector{outputs, inputs}}) {
    remove("npu", "op2");
    for (const Dump& dump : files) write_dump("npu/Relu.op2", dump);
    EXPECT_EQ(compare_network("--fail-on divergence"), 1) << last;
    EXPECT_EQ(summary()["first_divergence"], "op2");
    EXPECT_THAT(tensors(), testing::IsSupersetOf({"op2:input:0", "op2:output:0"}));
    ASSERT_EQ(compare("-m npu"), 0) << last;
    EXPECT_EQ(summary()["scanned"], 3);
  }
  // The second run died between its two files, so the first run's output must not stand in for it.
  remove("npu", "op2");
  for (const Dump& dump : {inputs, Dump{.outputs = {off_by(0)}}, inputs}) write_dump("npu/Relu.op2", dump);
  EXPECT_EQ(network_gaps(), "missing: the target holds no output of op2");
}

TEST_F(OperatorCompleteness, ABatchNeedsEveryModelAndEqualSteps) {
  const std::string batch = "-m 2024 -g golden -f graphs --fail-on divergence ";
  for (const char* folder : {"2024/0/model/1/0", "2024/0/model/1/1", "2024/1/model/1/0"})
    write_chain({0}, folder);
  scratch.write("graphs/model.json", scratch.read("model.json"));
  compare(batch + "--allow-partial");
  EXPECT_EQ(gaps(), "missing: model stops at step 0 on device 1, but reaches step 1 on device 0");
  compare(batch + "--step 0");
  EXPECT_EQ(gaps(), "");
  compare(batch + "--step 1");
  EXPECT_EQ(gaps(), "missing: there is no dump of device 1");
  write_chain({0}, "2024/0/unknown/2/0");
  compare(batch + "--step 0");
  EXPECT_THAT(gaps(), HasSubstr("has a graph unknown"));
}

/// Every file of these runs is the only copy of one operator's output, so none is immaterial.
TEST_F(OperatorCompleteness, NoGatePassesAfterARandomLoss) {
  struct Kind {
    std::string line;
    std::string target;
    std::string golden;
  };
  const std::vector<Kind> kinds{{"-m npu -g golden -f model.json", "npu", "golden"},
                                {"-m npu -g again", "npu", "again"},
                                {"-m plain -g golden", "plain", "golden"},
                                {"-m npu -f model.json", "npu", "npu"}};
  const Texts gates{"--fail-on overflow", "--fail-on divergence", "--fail-on unmatched",
                    "--fail-if MaxAbsoluteError>1", "--baseline baseline.csv"};
  Dice dice(16);
  for (int round = 0; round < 60; ++round) {
    for (const char* folder : {"npu", "again", "golden", "plain"})
      std::filesystem::remove_all(scratch.path(folder));
    const std::vector<double> errors(static_cast<std::size_t>(dice.between(2, 7)), 0.001);
    write_chain(errors);
    write_chain(errors, "again");
    std::filesystem::copy(scratch.path("golden"), scratch.path("plain"));
    const Kind kind = dice.pick_from(kinds);
    ASSERT_EQ(compare(kind.line), 0) << last;
    scratch.write("baseline.csv", scratch.read(file()));
    const std::string line =
        kind.line + " " + (kind.target == kind.golden ? gates.front() : dice.pick_from(gates));
    ASSERT_EQ(compare(line), 0) << line << last;

    const std::string folder = dice.one_in(2) ? kind.target : kind.golden;
    const Texts names = scratch.list(folder);
    const auto first = dice.between(0, std::ssize(names) - 1);
    const auto end = dice.one_in(2) ? first + 1 : std::ssize(names);
    const bool cuts = dice.one_in(2);
    for (auto name = names.begin() + first; name != names.begin() + end; ++name) {
      const std::string path = scratch.path(fmt::format("{}/{}", folder, *name));
      if (cuts) {
        std::filesystem::resize_file(path, dice.bits() % std::filesystem::file_size(path));
      } else {
        std::filesystem::remove(path);
      }
    }
    EXPECT_THAT(compare(line), testing::AnyOf(1, 2)) << "round " << round << ": " << line << last;
  }
}

}  // namespace
}  // namespace ascendtool::test
