#include "accuracy/metrics/metric_table.h"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "base/text/number_text.h"
#include "base/text/text.h"

namespace ascendtool::metrics {
namespace {

constexpr std::array<Metric, 10> kMetrics{{
    {"CosineSimilarity", &Metrics::cosine_similarity},
    {"MaxAbsoluteError", &Metrics::max_absolute_error},
    {"AccumulatedRelativeError", &Metrics::accumulated_relative_error},
    {"RelativeEuclideanDistance", &Metrics::relative_euclidean_distance},
    {"KullbackLeiblerDivergence", &Metrics::kullback_leibler_divergence},
    {"StandardDeviation", nullptr},
    {"MeanAbsoluteError", &Metrics::mean_absolute_error},
    {"RootMeanSquareError", &Metrics::root_mean_square_error},
    {"MaxRelativeError", &Metrics::max_relative_error},
    {"MeanRelativeError", &Metrics::mean_relative_error},
}};

/// Removes the sign of a NaN, and returns 0 for a value that is too small for three decimals.
double for_display(double value) {
  if (std::isnan(value)) return std::fabs(value);
  return std::fabs(value) < 0.001 ? 0 : value;
}

}  // namespace

std::span<const Metric> metric_table() { return kMetrics; }

const Metric* find_metric(std::string_view name_or_number) {
  for (std::size_t number = 0; number < kMetrics.size(); ++number) {
    if (equal_ignoring_case(name_or_number, kMetrics[number].name) ||
        name_or_number == std::to_string(number)) {
      return &kMetrics[number];
    }
  }
  return nullptr;
}

std::string metric_text(const Metric& metric, const Measurement& measurement) {
  const Metrics& values = measurement.values;
  if (metric.value == nullptr) {
    return fmt::format("({:.3f};{:.3f}),({:.3f};{:.3f})", for_display(values.my_mean),
                       for_display(values.my_standard_deviation), for_display(values.golden_mean),
                       for_display(values.golden_standard_deviation));
  }
  if (metric.is_cosine() && measurement.cosine_case == CosineCase::kBothZero) return "1.0";
  if (metric.is_cosine() && measurement.cosine_case == CosineCase::kOneZero) return "NaN";
  return fixed6(values.*metric.value);
}

std::string_view cosine_note(CosineCase cosine_case) {
  if (cosine_case == CosineCase::kSingleElement) return "one element only: the cosine says nothing";
  return cosine_case == CosineCase::kOneZero ? "one side is all zero: there is no cosine" : "";
}

}  // namespace ascendtool::metrics
