// Values worked out from the definitions. Each test runs on the kernel and on the reference.

#include "accuracy/metrics/measure.h"

#include <gtest/gtest.h>

#include <cmath>

#include "accuracy/metrics/reference.h"
#include "base/non_finite.h"
#include "tensor/encoding.h"

namespace ascendtool::metrics {
namespace {

using enum ElementType;
using Values = std::vector<double>;

constexpr double kLowestFloat = std::numeric_limits<float>::lowest();

TensorView vector_of(const Values& values, ElementType type = kFloat32) {
  return test::view_of(type, {std::ssize(values)}, values);
}

Measurement by_kernel(const TensorView& target, const TensorView& golden,
                      const MeasureOptions& options = {}) {
  Workers workers(1);
  return measure(target, golden, options, workers);
}

class Definition : public testing::TestWithParam<std::string> {
 protected:
  static Measurement of(const Values& target, const Values& golden, ElementType target_type = kFloat32) {
    const TensorView a = vector_of(target, target_type);
    const TensorView b = vector_of(golden);
    if (GetParam() == "kernel") return by_kernel(a, b);
    return reference_measure(test::values_of(a), test::values_of(b), traits(target_type).saturation);
  }
};

INSTANTIATE_TEST_SUITE_P(Metrics, Definition, testing::Values("kernel", "reference"),
                         [](const auto& test) { return test.param; });

TEST_P(Definition, OfEachMetric) {
  const Metrics values = of({1, 2, 3, 6}, {2, 2, 0, 4}).values;
  EXPECT_NEAR(values.cosine_similarity, 30 / std::sqrt(50.0 * 24), 1e-7);
  EXPECT_EQ(values.max_absolute_error, 3);
  EXPECT_EQ(values.accumulated_relative_error, 1);
  EXPECT_DOUBLE_EQ(values.relative_euclidean_distance, std::sqrt(14.0 / 24));
  EXPECT_EQ(values.my_mean, 3);
  EXPECT_DOUBLE_EQ(values.my_standard_deviation, std::sqrt(3.5));
  EXPECT_EQ(values.golden_mean, 2);
  EXPECT_DOUBLE_EQ(values.golden_standard_deviation, std::sqrt(2.0));
  EXPECT_EQ(values.mean_absolute_error, 1.5);
  EXPECT_DOUBLE_EQ(values.root_mean_square_error, std::sqrt(3.5));
  EXPECT_EQ(values.max_relative_error, 0.5);
  EXPECT_EQ(values.mean_relative_error, 0.25);
  // p is (0, 1/8, 2/8, 5/8) and q is (1/4, 1/4, 2^-24, 1/2).
  EXPECT_NEAR(values.kullback_leibler_divergence,
              (std::log(0.5) + 2 * std::log(0x1p22) + 5 * std::log(1.25)) / 8, 1e-5);
}

TEST_P(Definition, OfTheDivergenceIgnoresScaleAndOffset) {
  EXPECT_NEAR(of({1, 2, 5}, {110, 120, 150}).values.kullback_leibler_divergence, 0, 1e-12);
  EXPECT_NEAR(of({3, 3}, {-7, -7}).values.kullback_leibler_divergence, 0, 1e-12);
  EXPECT_NEAR(of({0, 1}, {5, 5}).values.kullback_leibler_divergence, std::log(2), 1e-5);
}

TEST_P(Definition, OfTheCosineHasThreeSpecialCases) {
  const Measurement single = of({-1}, {0});
  EXPECT_EQ(single.cosine_case, CosineCase::kSingleElement);
  EXPECT_EQ(single.values.cosine_similarity, 1);
  const Measurement both_zero = of({0, 1e-17}, {0, 0});
  EXPECT_EQ(both_zero.cosine_case, CosineCase::kBothZero);
  EXPECT_EQ(both_zero.values.cosine_similarity, 1);
  const Measurement one_zero = of({0, 0}, {0, 1});
  EXPECT_EQ(one_zero.cosine_case, CosineCase::kOneZero);
  EXPECT_TRUE(std::isnan(one_zero.values.cosine_similarity));
  EXPECT_NEAR(of({1, 2}, {-2, -4}).values.cosine_similarity, -1, 1e-7);
}

TEST_P(Definition, OfRelativeFiguresSkipsAGoldenUpToEpsilon) {
  const Metrics values = of({1, 1}, {kEpsilon, 0}).values;
  EXPECT_EQ(values.max_relative_error, 0);
  EXPECT_EQ(values.relative_euclidean_distance, 0);
  EXPECT_EQ(of({0, 1}, {2 * kEpsilon, kNaN}).values.accumulated_relative_error, 1);
}

TEST_P(Definition, OfEveryMaximumPropagatesNan) {
  for (std::size_t position = 0; position < 35; ++position) {
    Values target(35, 1);
    target[position] = kNaN;
    const Metrics values = of(target, Values(35, 2), kFloat16).values;
    EXPECT_TRUE(std::isnan(values.max_absolute_error) && std::isnan(values.max_relative_error) &&
                std::isnan(values.cosine_similarity) && std::isnan(values.kullback_leibler_divergence))
        << position;
    EXPECT_EQ(values.golden_mean, 2);
  }
}

TEST_P(Definition, OfInfinitiesFollowsIeee) {
  const Metrics values = of({1, -kInfinity}, {1, 2}, kFloat16).values;
  EXPECT_EQ(values.max_absolute_error, kInfinity);
  EXPECT_EQ(values.my_mean, -kInfinity);
  EXPECT_TRUE(std::isnan(values.my_standard_deviation));
  EXPECT_TRUE(std::isnan(of({1, kInfinity}, {1, kInfinity}).values.max_absolute_error));
}

TEST_P(Definition, OfTheRowErrorDropsNonFiniteValuesThatAgree) {
  const Measurement masked = of({3, kNaN, -kInfinity, 5}, {3, kNaN, -kInfinity, 4});
  EXPECT_DOUBLE_EQ(masked.error, 0.2);
  EXPECT_EQ(masked.finite_values.value().mean_absolute_error, 0.5);

  const Measurement nowhere_finite = of({kNaN, kInfinity}, {kNaN, kInfinity});
  EXPECT_EQ(nowhere_finite.error, 0);
  EXPECT_EQ(nowhere_finite.finite_values.value().cosine_similarity, 1);
  EXPECT_FALSE(of({1, 2}, {1, 2}).finite_values);
}

TEST_P(Definition, OfTheRowErrorIsInfiniteForANonFiniteValueWithoutItsMatch) {
  for (const auto& [target, golden] :
       {std::pair{kNaN, 1.0}, {1.0, kInfinity}, {kInfinity, -kInfinity}, {kNaN, kInfinity}}) {
    const Measurement measurement = of({1, target}, {1, golden});
    EXPECT_EQ(measurement.error, kInfinity) << target << " " << golden;
    EXPECT_FALSE(measurement.finite_values);
  }
}

TEST_P(Definition, OfTheRowErrorIsInfiniteIfOnlyOneSideIsZero) {
  EXPECT_EQ(of({0, 0}, {0, 1}).error, kInfinity);
  EXPECT_EQ(of({0, 1}, {0, 0}).error, kInfinity);
  EXPECT_EQ(of({0, 0}, {0, 1e-17}).error, 0);
  EXPECT_GT(of({0, 5}, {0, 1e-17}).error, 1e17);
}

TEST_P(Definition, OfTheRowErrorAloneClampsTheGoldenToMyRange) {
  for (const ElementType type : {kFloat16, kBFloat16, kFloat8E4M3, kFloat8E5M2, kHiFloat8}) {
    const Measurement mask = of({1, -traits(type).saturation}, {1, kLowestFloat}, type);
    EXPECT_EQ(mask.error, 0) << traits(type).name;
    EXPECT_GT(mask.values.max_absolute_error, 1e36);
  }
  EXPECT_DOUBLE_EQ(of({0, 127}, {0, 254}, kInt8).error, 0.5);
}

TEST_P(Definition, OfTheRowErrorIsInfiniteIfItOverflows) {
  EXPECT_EQ(of({1e200, 1}, {1, 1}, kFloat64).error, kInfinity);
}

TEST_P(Definition, HoldsBeyondTheRangeAndPrecisionOfFloat) {
  EXPECT_DOUBLE_EQ(of({0x3p100, 0x5p100}, {0x3p100, 0x4p100}).values.relative_euclidean_distance, 0.2);
  EXPECT_DOUBLE_EQ(of({0x3p-100, 0x3p-100}, {0, 0}).values.root_mean_square_error, 0x3p-100);
  EXPECT_EQ(of({0x1p24 + 1, 0}, {0x1p24, 0}, kInt32).values.max_absolute_error, 1);
  EXPECT_DOUBLE_EQ(of({1e7 - 1, 1e7 + 1}, {0, 0}).values.my_standard_deviation, 1);
}

TEST_P(Definition, GivesEqualTensorsACosineOfOne) {
  for (const double value : {0.1, 0.7, 1.3, 200.1}) {
    EXPECT_NEAR(of(Values(5000, value), Values(5000, value)).values.cosine_similarity, 1, 1e-12) << value;
  }
}

TEST_P(Definition, GivesThreeDecimalsOfTheMeanOfWidelySpreadValues) {
  Values values(2001, 57344);
  values.resize(4000, -57344);
  EXPECT_NEAR(of(values, values).values.my_mean, 2 * 57344.0 / 4000, 1e-4);
}

TEST_P(Definition, GivesSixDecimalsOfTheDivergenceFromAConstant) {
  Values golden(4096, 1);
  golden[0] = 0;
  // p is 1 / n throughout, and q is 1 / (n - 1) but for the first element's 2^-23 / (n - 1).
  EXPECT_NEAR(of(Values(4096, 1), golden).values.kullback_leibler_divergence,
              std::log(4095.0 / 4096) + std::log(0x1p23) / 4096, 1e-8);
}

/// A view whose elements lie far apart, so that the divergence is predicted.
TensorView scattered(const Values& period) {
  constexpr std::int64_t kCount = 1'200'000;
  constexpr std::int64_t kStride = 5;
  std::vector<float> values(kCount * kStride);
  for (std::int64_t i = 0; i < kCount; ++i)
    values[i * kStride] = static_cast<float>(period[i % period.size()]);
  const std::string bytes(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float));
  return strided_view(kFloat32, Storage(bytes), {kCount}, {kStride});
}

TEST(Measure, GivesTheSameDivergenceWhenItIsForeseen) {
  const Metrics values = by_kernel(scattered({1, 2, 3, 6}), scattered({2, 2, 0, 4})).values;
  EXPECT_NEAR(values.kullback_leibler_divergence,
              (std::log(0.5) + 2 * std::log(0x1p22) + 5 * std::log(1.25)) / 8, 1e-5);
  EXPECT_EQ(values.mean_absolute_error, 1.5);
}

TEST(Measure, SumsTheSharesAgainIfTheyWereForeseenWrongly) {
  // A sum in float says nothing of where the mean of these lies between their extremes.
  EXPECT_NEAR(by_kernel(scattered({1e7 + 1, 1e7 + 3}), scattered({1, 3})).values.kullback_leibler_divergence,
              0, 1e-12);
  const Measurement masked = by_kernel(scattered({0, 1, kNaN}), scattered({5, 5, kNaN}));
  EXPECT_TRUE(std::isnan(masked.values.kullback_leibler_divergence));
  EXPECT_NEAR(masked.finite_values.value().kullback_leibler_divergence, std::log(2), 1e-5);
}

TEST(Measure, StopsAfterMostElements) {
  const TensorView golden = vector_of({1, 1, 1, kNaN});
  EXPECT_EQ(by_kernel(vector_of({1, 2, 9, 1}), golden, {.max_elements = 2}).values.mean_absolute_error, 0.5);
}

TEST(Measure, CountsAComplexElementAsOneButMeasuresBothParts) {
  const TensorView target = test::view_of(kComplex64, {2}, {1, 4, 9, 9});
  const TensorView golden = test::view_of(kComplex128, {2}, {1, 2, 0, 0});
  EXPECT_EQ(by_kernel(target, golden, {.max_elements = 1}).values.mean_absolute_error, 1);
}

TEST(Measure, LeavesTheDivergenceNanUnlessAskedFor) {
  const MeasureOptions options{.kullback_leibler = false};
  EXPECT_TRUE(std::isnan(
      by_kernel(vector_of({1, 2}), vector_of({2, 1}), options).values.kullback_leibler_divergence));
  const TensorView nowhere_finite = vector_of({kNaN, kNaN});
  EXPECT_TRUE(std::isnan(
      by_kernel(nowhere_finite, nowhere_finite, options).finite_values.value().kullback_leibler_divergence));
}

}  // namespace
}  // namespace ascendtool::metrics
