#include "accuracy/metrics/value_summary.h"

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

#include "support/tensor_files.h"

namespace ascendtool::metrics {
namespace {

ValueSummary summary_of(const std::vector<double>& values) {
  Workers workers(2);
  const Storage bytes(test::raw_bytes({.values = values, .type = ElementType::kFloat64}));
  return summarise_values(dense_view(ElementType::kFloat64, bytes, {std::ssize(values)}), workers);
}

TEST(ValueSummary, MergesChunksOfUnequalSize) {
  std::vector<double> values(150'001);
  std::iota(values.begin(), values.end(), -1000);
  values.insert(values.end(), {NAN, INFINITY, -INFINITY, -INFINITY});
  const ValueSummary summary = summary_of(values);
  EXPECT_EQ(summary.minimum, -1000);
  EXPECT_EQ(summary.maximum, 149'000);
  EXPECT_NEAR(summary.mean, 74'000, 1e-9);
  EXPECT_EQ(std::tuple(summary.nan, summary.positive_infinite, summary.negative_infinite, summary.zero),
            std::tuple(1, 1, 2, 1));
}

TEST(ValueSummary, HasAMeanWhereTheSumWouldOverflow) {
  EXPECT_DOUBLE_EQ(summary_of({1e308, 1.5e308}).mean, 1.25e308);
}

}  // namespace
}  // namespace ascendtool::metrics
