#include "accuracy/diagnosis/gate/baseline.h"

#include <gmock/gmock.h>

#include "support/errors.h"
#include "support/scratch.h"

namespace ascendtool::diagnosis {
namespace {

Baseline baseline_with(const std::string& rows) {
  const test::Scratch scratch;
  return read_baselines(scratch.write("b.csv", "TensorIndex,RelativeEuclideanDistance,Note\n" + rows), {""})
      .at(0);
}

TEST(Baselines, CountRowsThatNameNoTensorButNotOperatorsWithoutADump) {
  EXPECT_EQ(baseline_with("NaN,NaN,no dump\na:output:0,1,\xC2\xFD\n").warning, "");
  const Baseline baseline =
      baseline_with("TensorIndex,RelativeEuclideanDistance,Note\n,1,\ntotal:output:0,1,\n");
  ASSERT_EQ(baseline.rows.size(), 1U);
  EXPECT_EQ(baseline.rows[0].tensor, "total:output:0");
  EXPECT_THAT(baseline.warning, testing::HasSubstr("b.csv: left out 2 rows"));
}

TEST(Baselines, RefuseATensorNameThatIsNotUtf8) {
  EXPECT_THAT(test::error_of([] { baseline_with("\xBE\xED:output:0,1,\n"); }),
              testing::EndsWith("b.csv: line 2 is not UTF-8 text; save it as UTF-8"));
}

}  // namespace
}  // namespace ascendtool::diagnosis
