// Runs the commands of the READMEs under examples/, and checks what they promise.

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <filesystem>

#include "base/error.h"
#include "base/text/text.h"
#include "support/paths.h"
#include "support/process.h"

namespace ascendtool {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

constexpr std::string_view kFaultyOperator = "layer2.0.conv2";

class Examples : public testing::Test {
 protected:
  /// Runs a program in the scratch folder, and returns its exit status.
  int run(const std::vector<std::string>& command) {
    last = test::run_program(scratch, command,
                             {"ASCENDTOOL=" + test::binary_path(), "PYTHONDONTWRITEBYTECODE=1"});
    return last.status;
  }

  int run(std::vector<std::string> command, std::string_view options) {
    std::ranges::move(test::words(options), std::back_inserter(command));
    return run(command);
  }

  int compare(const std::string& folder, std::string_view options) {
    return run({test::binary_path(), "compare", "-m", folder + "/npu", "-g", folder + "/golden", "-f",
                folder + "/model.json"},
               options);
  }

  int compare_with_plugins(std::string_view options) {
    std::filesystem::copy(test::source_path("examples/plugins"), scratch.path("plugins"),
                          std::filesystem::copy_options::recursive);
    return compare(faulty, fmt::format("-c plugins {}", options));
  }

  int generate(std::string_view options) {
    return run({"python3", test::source_path("tools/bench/make_faulty_network.py")}, options);
  }

  int check_accuracy(const std::string& folder, const std::string& out) {
    return run({test::source_path("examples/ci-gate/check_accuracy.sh"), folder, "baseline.csv", out});
  }

  std::string output() const { return last.out + last.err; }
  nlohmann::json summary() const { return nlohmann::json::parse(last.out); }
  std::string result_csv() const { return scratch.read(summary().at("files").at(0).get<std::string>()); }

  test::Scratch scratch;
  test::Finished last;
  std::string faulty = test::source_path("examples/faulty-network");
};

TEST_F(Examples, FaultyNetworkNamesItsFaultyOperator) {
  ASSERT_EQ(compare(faulty, "--json"), 0) << output();
  EXPECT_EQ(summary().at("first_divergence"), kFaultyOperator);
  EXPECT_EQ(summary().at("compared"), 52);
  EXPECT_EQ(summary().at("not_compared"), 1);  // Data has no dump
}

TEST_F(Examples, WrongKernelIsFoundWithoutAGolden) {
  ASSERT_EQ(run({test::binary_path(), "compare", "-tp", test::source_path("examples/wrong-kernel/dump")}), 0)
      << output();
  EXPECT_THAT(replace_all(last.out, "\n", " "),
              HasSubstr("linear in block_1.down_proj computes wrongly from its own inputs: the last row is "
                        "off, in columns 32 to 47."));
  EXPECT_THAT(last.out, HasSubstr("return hidden + self.down_proj(gated)"));
}

/// The scorer fails if a view misses its goal.
TEST_F(Examples, TheSmallStudyOfPlantedFaultsMeetsItsGoals) {
  ASSERT_EQ(run({"python3", test::source_path("tools/bench/diagnosis/simulate_runs.py")}, "runs --seeds 1 2"),
            0)
      << output();
  ASSERT_EQ(
      run({"python3", test::source_path("tools/bench/diagnosis/score.py"), test::binary_path(), "runs"}), 0)
      << output();
  EXPECT_THAT(last.out, HasSubstr("| modules | int8 | 0 of 2 | 12 |"));
}

TEST_F(Examples, FaultyNetworkPassesTheCustomaryCosineThreshold) {
  EXPECT_EQ(compare(faulty, "--fail-if CosineSimilarity<0.99"), 0) << output();
}

TEST_F(Examples, FaultyNetworkHasItsWorstElementsInTheFaintChannels) {
  ASSERT_EQ(compare(faulty, fmt::format("-op {} -n 30", kFaultyOperator)), 0) << output();
  const std::string csv = scratch.read(fmt::format("{}_output_0_absolute_error_topn.csv", kFaultyOperator));
  const std::vector<std::string_view> lines = split(trim(csv), '\n');
  ASSERT_EQ(lines.size(), 31U);
  for (const std::string_view line : std::span(lines).subspan(1)) {
    EXPECT_THAT(std::string(line), ContainsRegex("^[0-9]+,0 (7|21|38) "));
  }
}

TEST_F(Examples, TheGeneratorWritesTheCommittedNetworkAndAHealthyOne) {
  ASSERT_EQ(generate("faulty"), 0) << output();
  EXPECT_EQ(scratch.read("faulty/model.json"),
            scratch.read(test::source_path("examples/faulty-network/model.json")));
  ASSERT_EQ(compare("faulty", "--json"), 0) << output();
  EXPECT_EQ(summary().at("first_divergence"), kFaultyOperator);

  ASSERT_EQ(generate("--healthy healthy"), 0) << output();
  ASSERT_EQ(compare("healthy", "--json"), 0) << output();
  EXPECT_EQ(summary().at("verdict"), "none");
}

TEST_F(Examples, CiGatePassesAHealthyRunAndFailsAFaultyOne) {
  ASSERT_EQ(generate("--healthy healthy"), 0) << output();
  ASSERT_EQ(check_accuracy("healthy", "first"), 0) << output();
  const std::string baseline = scratch.read("baseline.csv");
  EXPECT_EQ(check_accuracy("healthy", "second"), 0) << output();
  EXPECT_THAT(scratch.read("second/junit.xml"), Not(HasSubstr("<failure")));

  EXPECT_EQ(check_accuracy(faulty, "third"), 1) << output();
  EXPECT_THAT(output(), HasSubstr(kFaultyOperator));
  EXPECT_THAT(scratch.read("third/junit.xml"), ContainsRegex("<failure.*baseline"));
  EXPECT_EQ(scratch.read("baseline.csv"), baseline);
}

TEST_F(Examples, CiGateTakesNoBaselineFromAFailingRun) {
  EXPECT_EQ(check_accuracy(faulty, "out"), 1) << output();
  EXPECT_THAT(scratch.list(), Not(testing::Contains("baseline.csv")));
}

TEST_F(Examples, TheAlgorithmPluginAddsItsColumnAndTakesItsOption) {
  ASSERT_EQ(compare_with_plugins("--json -alg SignalToNoise -a SignalToNoise:least_db=40"), 0) << output();
  EXPECT_THAT(result_csv(), HasSubstr(R"(layer2.0.conv2:input:0,"[1,48,5,5]",59.2,)"
                                      "\r\n"));
  EXPECT_THAT(result_csv(), HasSubstr(R"(layer2.0.conv2:output:0,"[1,48,5,5]",20.8,below 40 dB)"));
}

TEST_F(Examples, TheFormatPluginAgreesWithTheBuiltInLayout) {
  const std::string options = "--json -alg MaxAbsoluteError";
  ASSERT_EQ(compare(faulty, options), 0) << output();
  const std::string built_in = result_csv();
  ASSERT_EQ(compare_with_plugins(options), 0) << output();
  EXPECT_EQ(result_csv(), built_in);
}

}  // namespace
}  // namespace ascendtool
