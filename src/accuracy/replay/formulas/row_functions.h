#pragma once

#include "accuracy/replay/core/views.h"

// Several formulas need these.

namespace ascendtool::replay {

inline Values rounded_to(ElementType type, const Values& values) {
  if (type == ElementType::kBFloat16) return values.cast<Eigen::bfloat16>().cast<float>();
  return type == ElementType::kFloat16 ? Values(values.cast<Eigen::half>().cast<float>()) : values;
}

/// A row whose scores are all masked gives NaN, and so is not judged: kernels differ there.
inline void apply_softmax(Eigen::Ref<Values> scores) {
  constexpr float kMasked = -1e4F;
  constexpr float kNegligible = -80;
  const float largest = scores.maxCoeff<Eigen::PropagateNaN>();
  scores = (scores - largest < kNegligible).select(0, (scores - largest).max(kNegligible).exp());
  scores /= largest <= kMasked / 2 ? std::numeric_limits<float>::quiet_NaN() : scores.sum();
}

/// Returns the factor of the sine in a rotary embedding. The elements of each row are paired with those of
/// its other half, or with their neighbours.
inline Values rotated(const Values& values, std::int64_t width, bool pairs_neighbours) {
  require_fit(width % 2 == 0);
  const std::int64_t half = pairs_neighbours ? 1 : width / 2;
  const auto pairs = Eigen::ArrayXXf::Map(values.data(), 2 * half, values.size() / (2 * half));
  Values result(values.size());
  Eigen::ArrayXXf::Map(result.data(), pairs.rows(), pairs.cols()) << -pairs.bottomRows(half),
      pairs.topRows(half);
  return result;
}

}  // namespace ascendtool::replay
