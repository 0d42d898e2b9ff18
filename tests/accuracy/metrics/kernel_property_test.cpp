// On every instruction set, `measure` over stored bytes agrees with the float64 reference over plain arrays.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "accuracy/metrics/measure.h"
#include "accuracy/metrics/reference.h"
#include "tensor/random_pair.h"
#include "tensor/simd_targets.h"

namespace ascendtool::metrics {
namespace {

using test::Dice;
using test::RandomPair;

/// What float lanes may lose, as a share of the figure.
constexpr double kRelativeTolerance = 1e-5;

testing::AssertionResult agrees(double measured, double reference, double absolute_tolerance) {
  const bool close =
      std::isfinite(reference) &&
      std::fabs(measured - reference) <= absolute_tolerance + kRelativeTolerance * std::fabs(reference);
  if (close || measured == reference || (std::isnan(measured) && std::isnan(reference))) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << fmt::format("measured {}, the reference has {}", measured, reference);
}

// A figure that is the small difference of large terms has an absolute tolerance on the scale of those terms.
void expect_agreement(const Metrics& measured, const Metrics& reference, std::size_t count) {
  constexpr double kDoubleRounding = 1e-15;
  // Squares of smaller differences are below the range of float.
  constexpr double kMinDifference = 1e-22;
  struct Figure {
    const char* name;
    double Metrics::* value;
    double absolute_tolerance;
  };
  const auto terms = static_cast<double>(count);
  // The mean is shown with three decimals.
  const auto mean_tolerance = [&](double deviation) {
    return std::min(kRelativeTolerance * deviation, 1e-3) + kDoubleRounding * terms * deviation;
  };
  const std::array<Figure, 13> figures{{
      {"cosine", &Metrics::cosine_similarity, 1e-6},
      {"largest error", &Metrics::max_absolute_error, 0},
      {"sum of relative errors", &Metrics::accumulated_relative_error, kDoubleRounding * terms},
      {"distance", &Metrics::relative_euclidean_distance, 1e-7},
      {"divergence", &Metrics::kullback_leibler_divergence, 1e-7},
      {"my mean", &Metrics::my_mean, mean_tolerance(reference.my_standard_deviation)},
      {"golden mean", &Metrics::golden_mean, mean_tolerance(reference.golden_standard_deviation)},
      {"my deviation", &Metrics::my_standard_deviation,
       kDoubleRounding * terms * std::fabs(reference.my_mean)},
      {"golden deviation", &Metrics::golden_standard_deviation,
       kDoubleRounding * terms * std::fabs(reference.golden_mean)},
      {"mean error", &Metrics::mean_absolute_error, 0},
      {"root mean square", &Metrics::root_mean_square_error, kMinDifference},
      {"largest relative error", &Metrics::max_relative_error, kDoubleRounding},
      {"mean relative error", &Metrics::mean_relative_error, kDoubleRounding},
  }};
  for (const auto& [name, value, absolute_tolerance] : figures) {
    EXPECT_TRUE(agrees(measured.*value, reference.*value, absolute_tolerance)) << name;
  }
}

void expect_agreement(const Measurement& measured, const Measurement& reference, std::size_t count) {
  expect_agreement(measured.values, reference.values, count);
  EXPECT_EQ(measured.cosine_case, reference.cosine_case);
  EXPECT_TRUE(agrees(measured.error, reference.error, 1e-7)) << "the row's error";
  EXPECT_EQ(measured.finite_values.has_value(), reference.finite_values.has_value());
  if (measured.finite_values && reference.finite_values) {
    SCOPED_TRACE("over the finite positions");
    expect_agreement(*measured.finite_values, *reference.finite_values, count);
  }
}

Measurement reference_of(const RandomPair& pair, const MeasureOptions& options) {
  const ElementTraits& type = traits(pair.target.view.type);
  const auto count = std::min(pair.target.view.count(), options.max_elements) * (type.is_complex() ? 2 : 1);
  Measurement reference = reference_measure(std::span(pair.target.values).first(count),
                                            std::span(pair.golden.values).first(count), type.saturation);
  if (!options.kullback_leibler) {
    reference.values.kullback_leibler_divergence = std::nan("");
    if (reference.finite_values) reference.finite_values->kullback_leibler_divergence = std::nan("");
  }
  return reference;
}

auto bits_of(const Measurement& measurement) {
  using Bits = std::array<std::uint64_t, sizeof(Metrics) / sizeof(double)>;
  return std::pair(std::bit_cast<Bits>(measurement.values), std::bit_cast<std::uint64_t>(measurement.error));
}

void check_random_pair(int seed, std::int64_t least_size, std::int64_t most_size) {
  Dice dice(seed);
  const test::Scratch scratch;
  const RandomPair pair = random_pair(dice, dice.between(least_size, most_size), scratch);
  MeasureOptions options{.kullback_leibler = !dice.one_in(8)};
  if (dice.one_in(4)) options.max_elements = dice.between(1, pair.target.view.count() + 1);
  SCOPED_TRACE(fmt::format("seed {}, at most {} elements: {}", seed, options.max_elements, pair.description));

  const Measurement reference = reference_of(pair, options);
  Workers workers(dice.between(2, 7));
  test::for_each_simd_target([&] {
    expect_agreement(measure(pair.target.view, pair.golden.view, options, workers), reference,
                     pair.target.values.size());
  });
  Workers alone(1);
  EXPECT_EQ(bits_of(measure(pair.target.view, pair.golden.view, options, workers)),
            bits_of(measure(pair.target.view, pair.golden.view, options, alone)));
}

class RandomPairs : public testing::TestWithParam<int> {};

TEST_P(RandomPairs, OfAFewTilesAgreeWithTheReference) {
  constexpr int kSeedsInBatch = 250;
  constexpr std::array kMaxSizes{3, 40, 700, 9000, 30'000};
  for (int seed = GetParam() * kSeedsInBatch; seed < (GetParam() + 1) * kSeedsInBatch && !HasFailure();
       ++seed) {
    check_random_pair(seed, 1, kMaxSizes[seed % kMaxSizes.size()]);
  }
}

TEST_P(RandomPairs, OfSeveralChunksAgreeWithTheReference) {
  check_random_pair(GetParam(), 1'500'000, 2'500'000);
}

INSTANTIATE_TEST_SUITE_P(Batch, RandomPairs, testing::Range(0, 6));

}  // namespace
}  // namespace ascendtool::metrics
