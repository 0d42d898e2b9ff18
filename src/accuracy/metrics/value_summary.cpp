#include "accuracy/metrics/value_summary.h"

#include <algorithm>
#include <cmath>

#include "tensor/range_reader.h"

namespace ascendtool::metrics {
namespace {

constexpr std::int64_t kSummaryChunkValues = 1 << 16;

ValueSummary summarise(std::span<const double> values) {
  // Scaling by a power of two is exact, and keeps the sum of huge float64 values finite.
  constexpr double kScale = 1.0 / kSummaryChunkValues;
  ValueSummary summary;
  double scaled_sum = 0;
  for (const double value : values) {
    if (!std::isfinite(value)) {
      ++(std::isnan(value) ? summary.nan : value > 0 ? summary.positive_infinite : summary.negative_infinite);
      continue;
    }
    ++summary.finite;
    summary.zero += value == 0 ? 1 : 0;
    summary.minimum = std::min(summary.minimum, value);
    summary.maximum = std::max(summary.maximum, value);
    scaled_sum += value * kScale;
  }
  if (summary.finite > 0) summary.mean = scaled_sum / (static_cast<double>(summary.finite) * kScale);
  return summary;
}

void merge(const ValueSummary& part, ValueSummary& whole) {
  whole.finite += part.finite;
  whole.nan += part.nan;
  whole.positive_infinite += part.positive_infinite;
  whole.negative_infinite += part.negative_infinite;
  whole.zero += part.zero;
  if (part.finite == 0) return;
  whole.minimum = std::min(whole.minimum, part.minimum);
  whole.maximum = std::max(whole.maximum, part.maximum);
  whole.mean =
      std::lerp(whole.mean, part.mean, static_cast<double>(part.finite) / static_cast<double>(whole.finite));
}

}  // namespace

ValueSummary summarise_values(const TensorView& view, Workers& workers) {
  const RangeReader reader(view);
  const auto parts = workers.map(
      static_cast<std::size_t>(ceil_div(reader.count(), kSummaryChunkValues)), [&](std::size_t chunk) {
        const std::int64_t first = static_cast<std::int64_t>(chunk) * kSummaryChunkValues;
        thread_local std::vector<double> values;
        values.resize(static_cast<std::size_t>(std::min(kSummaryChunkValues, reader.count() - first)));
        reader.read(first, values);
        return summarise(values);
      });
  ValueSummary whole;
  for (const ValueSummary& part : parts) merge(part, whole);
  return whole;
}

}  // namespace ascendtool::metrics
