#include "accuracy/metrics/reference.h"

#include <Eigen/Core>
#include <cmath>
#include <vector>

#include "accuracy/metrics/tensor_error.h"
#include "base/non_finite.h"

namespace ascendtool::metrics {
namespace {

using Array = Eigen::ArrayXd;

Array to_array(std::span<const double> values) {
  return Eigen::Map<const Array>(values.data(), std::ssize(values));
}
double largest(const Array& x) { return x.isNaN().any() ? std::nan("") : x.maxCoeff(); }
double norm(const Array& x) { return std::sqrt(x.square().sum()); }
double deviation(const Array& x) { return std::sqrt((x - x.mean()).square().mean()); }

Array probabilities(const Array& x) {
  const double min = -largest(-x);
  const double max = largest(x);
  const Array scaled = max == min ? x : Array((x - min) / (max - min));
  const Array raised = (scaled < kMinProbability).select(kMinProbability, scaled);
  return raised / raised.sum();
}

double kullback_leibler(const Array& a, const Array& b) {
  const Array p = probabilities(a);
  const double divergence = (p * (p / probabilities(b)).log()).sum();
  return divergence < 0 ? 0 : divergence;
}

CosineCase cosine_case(const Array& a, const Array& b) {
  if (a.size() == 1) return CosineCase::kSingleElement;
  if (norm(a) <= kEpsilon && norm(b) <= kEpsilon) return CosineCase::kBothZero;
  return norm(a) == 0 || norm(b) == 0 ? CosineCase::kOneZero : CosineCase::kComputed;
}

double cosine(const Array& a, const Array& b) {
  if (cosine_case(a, b) == CosineCase::kOneZero) return std::nan("");
  if (cosine_case(a, b) != CosineCase::kComputed) return 1;
  const double value = (a * b).sum() / (norm(a) * norm(b));
  return value > 1 ? 1 : value;
}

double distance(const Array& a, const Array& b) { return norm(b) <= kEpsilon ? 0 : norm(a - b) / norm(b); }

Metrics metrics_of(const Array& a, const Array& b) {
  const Array absolute = (a - b).abs();
  const Array relative = (b.abs() > kEpsilon).select((a / b - 1).abs(), 0);
  return {
      .cosine_similarity = cosine(a, b),
      .max_absolute_error = largest(absolute),
      .accumulated_relative_error = relative.sum(),
      .relative_euclidean_distance = distance(a, b),
      .kullback_leibler_divergence = kullback_leibler(a, b),
      .my_mean = a.mean(),
      .my_standard_deviation = deviation(a),
      .golden_mean = b.mean(),
      .golden_standard_deviation = deviation(b),
      .mean_absolute_error = absolute.mean(),
      .root_mean_square_error = std::sqrt(absolute.square().mean()),
      .max_relative_error = largest(relative),
      .mean_relative_error = relative.mean(),
  };
}

double error_of_finite(const Array& a, const Array& golden, double saturation) {
  const Array b = a.binaryExpr(golden, &are_both_masked).select(a, golden.min(saturation).max(-saturation));
  if (norm(a) <= kEpsilon && norm(b) <= kEpsilon) return 0;
  const double error = norm(a - b) / norm(b);
  return (a == 0).all() || (b == 0).all() || std::isnan(error) ? kInfinity : error;
}

}  // namespace

Measurement reference_measure(std::span<const double> target, std::span<const double> golden,
                              double saturation) {
  const Array a = to_array(target);
  const Array b = to_array(golden);
  Measurement measurement{.values = metrics_of(a, b), .cosine_case = cosine_case(a, b), .error = kInfinity};

  std::vector<double> finite_target;
  std::vector<double> finite_golden;
  bool non_finite_differ = false;
  for (std::size_t i = 0; i < target.size(); ++i) {
    if (std::isfinite(target[i]) && std::isfinite(golden[i])) {
      finite_target.push_back(target[i]);
      finite_golden.push_back(golden[i]);
    } else if (target[i] != golden[i] && !(std::isnan(target[i]) && std::isnan(golden[i]))) {
      if (!are_both_masked(target[i], golden[i])) return measurement;
      non_finite_differ = true;
    }
  }
  measurement.error = error_of_finite(to_array(finite_target), to_array(finite_golden), saturation);
  if (non_finite_differ) return measurement;
  if (finite_target.empty()) {
    measurement.finite_values = Metrics{.cosine_similarity = 1};
  } else if (finite_target.size() < target.size()) {
    measurement.finite_values = metrics_of(to_array(finite_target), to_array(finite_golden));
  }
  return measurement;
}

}  // namespace ascendtool::metrics
