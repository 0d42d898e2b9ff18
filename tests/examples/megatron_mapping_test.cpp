// Runs the commands of examples/megatron-mapping/README.md, and checks what it promises.

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <set>

#include "accuracy/mapping/modules/rules/layer_mapping.h"
#include "support/paths.h"
#include "support/process.h"

namespace ascendtool {
namespace {

constexpr std::string_view kFaultyCall = "Functional.linear.5.forward";

std::string example(const std::string& name) {
  return test::source_path("examples/megatron-mapping/" + name);
}

std::set<std::vector<std::string>> rules_of(const std::string& path) {
  const mapping::MappingFile file = mapping::read_layer_mapping(path);
  std::set<std::vector<std::string>> rules;
  for (const mapping::Rule& rule : file.mapping.rules())
    rules.insert({rule.class_name, rule.key, rule.value});
  return rules;
}

class MegatronExample : public testing::Test {
 protected:
  nlohmann::json result_with(std::vector<std::string> options) {
    options.insert(options.begin(),
                   {"graph-visualize", "-tp", example("npu"), "-gp", example("gpu"), "-o", "out", "--json"});
    last = test::run_tool(scratch, options);
    EXPECT_EQ(last.status, 0) << last;
    return nlohmann::json::parse(last.out).at("results").at(0);
  }

  test::Scratch scratch;
  test::Finished last;
};

TEST_F(MegatronExample, WithoutAMappingLittleMatchesAndASuggestionIsOffered) {
  EXPECT_EQ(result_with({}).at("compared"), 5);
  EXPECT_THAT(last.err, testing::HasSubstr("--suggest-mapping"));
}

TEST_F(MegatronExample, TheOuterLevelsAloneMatchMostNodes) {
  EXPECT_EQ(result_with({"-lm", example("outer-levels.yaml")}).at("compared"), 108);
}

TEST_F(MegatronExample, TheFullMappingFindsTheFault) {
  const nlohmann::json result = result_with({"-lm", example("mapping.yaml")});
  EXPECT_EQ(result.at("compared"), 173);
  EXPECT_EQ(result.at("not_compared"), 2);
  EXPECT_EQ(result.at("first_divergence"), kFaultyCall);
}

TEST_F(MegatronExample, TheSuggestionIsTheFullMapping) {
  EXPECT_EQ(result_with({"--suggest-mapping", "inferred.yaml"}).at("first_divergence"), kFaultyCall);
  EXPECT_EQ(rules_of(scratch.path("inferred.yaml")), rules_of(example("mapping.yaml")));
  EXPECT_THAT(scratch.read("inferred.yaml"), testing::Not(testing::HasSubstr("doubtful")));
}

}  // namespace
}  // namespace ascendtool
