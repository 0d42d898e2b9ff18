#include <gmock/gmock.h>

#include "ascendtool/compare.h"
#include "support/errors.h"
#include "support/paths.h"
#include "support/scratch.h"
#include "support/tensor_files.h"

namespace ascendtool {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(CompareDumps, NamesTheFaultyOperatorOfANetwork) {
  const std::string folder = test::source_path("examples/faulty-network");
  CompareOptions options{folder + "/npu", folder + "/golden", folder + "/model.json"};
  const CompareResult result = compare_dumps(options);
  EXPECT_EQ(result.verdict, Verdict::kDivergence);
  EXPECT_EQ(result.first_divergence, "layer2.0.conv2");
  EXPECT_EQ(result.suspects.at(0), "layer2.0.conv2");
  options.tolerance = 10;
  EXPECT_EQ(compare_dumps(options).first_divergence, std::nullopt);
}

TEST(CompareDumps, ReturnsMetricsAndProblemsAndWritesNothing) {
  const test::Scratch scratch;
  for (const char* name : {"a/1.npy", "a/2.npy", "a/3.npy"}) scratch.write(name, test::npy_bytes({{3, 4}}));
  scratch.write("b/1.npy", test::npy_bytes({{4, 3}}));
  scratch.write("b/2.npy", "damaged");
  scratch.write("b/3.npy", test::npy_bytes({{1}}));
  const CompareResult result =
      compare_dumps({.my_path = scratch.path("a"), .golden_path = scratch.path("b"), .jobs = 1});
  ASSERT_EQ(result.tensors.size(), 3U);
  EXPECT_EQ(result.tensors[0].name, "1:output:0");
  EXPECT_NEAR(result.tensors[0].metrics.value().cosine_similarity, 0.96, 1e-6);
  EXPECT_FALSE(result.tensors[1].metrics);
  EXPECT_THAT(result.unreadable_files, ElementsAre(scratch.path("b/2.npy")));
  EXPECT_THAT(result.warnings, ElementsAre(HasSubstr("b/3.npy")));
  EXPECT_THAT(scratch.list(), ElementsAre("a", "b"));
  EXPECT_EQ(compare_dumps({scratch.path("a/1.npy"), scratch.path("b/1.npy")}).verdict, std::nullopt);
}

TEST(CompareDumps, ThrowsWhereTheCommandExitsWithTwo) {
  EXPECT_THAT(test::error_of([] { compare_dumps({"missing", "missing"}); }), HasSubstr("missing"));
  EXPECT_THAT(test::error_of([] { compare_dumps({.tolerance = 0}); }), HasSubstr("tolerance"));
}

}  // namespace
}  // namespace ascendtool
