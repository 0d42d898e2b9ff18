#pragma once

#include <cmath>
#include <optional>

#include "accuracy/diagnosis/comparison.h"
#include "accuracy/metrics/measurement.h"

namespace ascendtool::compare::operators {

/// Says how far apart two values may be if each is the same value, rounded to its type.
class Rounding {
 public:
  Rounding(ElementType target, ElementType golden);

  bool explains(double target, double golden) const {
    const double difference = std::fabs(target - golden);
    if (!std::isfinite(difference)) return target == golden || (std::isnan(target) && std::isnan(golden));
    return difference <= relative_ * std::fabs(golden) + absolute_;
  }

  /// Judges a whole tensor by its metrics. Returns nothing if they leave it open.
  std::optional<bool> explains(const metrics::Measurement& measurement) const;

  /// Returns whether a relative distance is small enough to hide a few wrong elements among the rounding.
  bool covers(double distance) const { return distance <= relative_; }

  /// Returns the index of the first element that is further off. Throws a FileError if a file is cut short.
  std::optional<std::int64_t> first_stray(const diagnosis::OpenPair& open, Workers& workers) const;

 private:
  bool may_have_stray(const diagnosis::OpenPair& open, Workers& workers) const;

  double relative_;
  double absolute_;  // for subnormal values, whose steps do not shrink
  double largest_distance_;
};

}  // namespace ascendtool::compare::operators
