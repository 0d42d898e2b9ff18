#include "accuracy/metrics/metric_table.h"

#include <gtest/gtest.h>

#include <cmath>

namespace ascendtool::metrics {
namespace {

TEST(MetricTable, HasTheColumnsOfMsaccucmpInItsOrder) {
  const Measurement measurement{.values = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13}};
  std::vector<std::string> cells;
  for (const Metric& metric : metric_table()) {
    cells.push_back(std::string(metric.name) + " " + metric_text(metric, measurement));
  }
  EXPECT_EQ(cells, (std::vector<std::string>{
                       "CosineSimilarity 1.000000", "MaxAbsoluteError 2.000000",
                       "AccumulatedRelativeError 3.000000", "RelativeEuclideanDistance 4.000000",
                       "KullbackLeiblerDivergence 5.000000", "StandardDeviation (6.000;7.000),(8.000;9.000)",
                       "MeanAbsoluteError 10.000000", "RootMeanSquareError 11.000000",
                       "MaxRelativeError 12.000000", "MeanRelativeError 13.000000"}));
}

TEST(MetricTable, IsSearchedByNumberOrByNameInAnyCase) {
  EXPECT_EQ(find_metric("4"), &metric_table()[4]);
  EXPECT_EQ(find_metric("maxabsoluteERROR"), &metric_table()[1]);
  EXPECT_EQ(find_metric("10"), nullptr);
  EXPECT_EQ(find_metric("Cosine"), nullptr);
}

TEST(MetricText, ShowsMomentsWithoutNoiseOrASignedNan) {
  const Metrics values{.my_mean = -0.0009,
                       .my_standard_deviation = 0.001,
                       .golden_mean = -HUGE_VAL,
                       .golden_standard_deviation = -std::nan("")};
  EXPECT_EQ(metric_text(*find_metric("StandardDeviation"), {values}), "(0.000;0.001),(-inf;nan)");
}

TEST(MetricText, TellsTheSpecialCasesOfTheCosineApart) {
  const auto text = [](double cosine, CosineCase cosine_case) {
    return metric_text(*find_metric("CosineSimilarity"), {{.cosine_similarity = cosine}, cosine_case});
  };
  EXPECT_EQ(text(1, CosineCase::kSingleElement), "1.000000");
  EXPECT_EQ(text(1, CosineCase::kBothZero), "1.0");
  EXPECT_EQ(text(std::nan(""), CosineCase::kOneZero), "NaN");
  EXPECT_EQ(text(std::nan(""), CosineCase::kComputed), "nan");
}

TEST(CosineNote, ExplainsOnlyACosineThatSaysNothing) {
  EXPECT_EQ(cosine_note(CosineCase::kComputed), "");
  EXPECT_EQ(cosine_note(CosineCase::kBothZero), "");
  EXPECT_EQ(cosine_note(CosineCase::kSingleElement), "one element only: the cosine says nothing");
  EXPECT_EQ(cosine_note(CosineCase::kOneZero), "one side is all zero: there is no cosine");
}

}  // namespace
}  // namespace ascendtool::metrics
