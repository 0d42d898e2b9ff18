#include "accuracy/compare/operators/rounding.h"

#include <algorithm>
#include <array>
#include <atomic>

#include "accuracy/metrics/elements.h"
#include "base/non_finite.h"

namespace ascendtool::compare::operators {
namespace {

/// The least positive value of a floating-point type has the code 1.
double least_step_of(ElementType type) {
  constexpr std::array<std::byte, sizeof(double)> kCode{std::byte{1}};
  return largest_rounding_of(type) == 0 ? 0 : traits(traits(type).read_as).to_double(kCode.data());
}

}  // namespace

// Two roundings to one type agree in nearly all elements, so they are closer as a whole than either is to the
// exact values.
Rounding::Rounding(ElementType target, ElementType golden)
    : relative_(largest_rounding_of(target) + largest_rounding_of(golden)),
      absolute_(least_step_of(target) + least_step_of(golden)),
      largest_distance_(target == golden ? rounding_of(target) : kInfinity) {}

std::optional<bool> Rounding::explains(const metrics::Measurement& measurement) const {
  const Metrics& values = measurement.finite_values.value_or(measurement.values);
  if (values.max_absolute_error == 0) return true;
  if (std::isinf(measurement.error) || measurement.error > largest_distance_) return false;
  // A golden of zero has no relative error, so the second test is for those elements.
  if (values.max_relative_error <= relative_ && measurement.traits.peak_share <= relative_ &&
      measurement.error > 0)
    return true;
  return std::nullopt;
}

std::optional<std::int64_t> Rounding::first_stray(const diagnosis::OpenPair& open, Workers& workers) const {
  constexpr std::int64_t kChunkValues = 1 << 20;
  const TensorView& golden_view = open.tensors.golden.view;
  const metrics::ElementReader reader(open.tensors.target.view, golden_view);
  const std::int64_t values_per_element = reader.count() / golden_view.count();
  const std::int64_t count = open.elements * values_per_element;
  std::atomic<std::int64_t> earliest = count;
  const auto search = [&](std::int64_t first, std::span<const double> target,
                          std::span<const double> golden) {
    const auto stray =
        std::ranges::mismatch(target, golden, [&](double a, double b) { return explains(a, b); }).in1;
    if (stray == target.end()) return;
    const std::int64_t index = first + (stray - target.begin());
    for (std::int64_t known = earliest; index < known && !earliest.compare_exchange_weak(known, index);)
      continue;
  };
  workers.for_each(static_cast<std::size_t>(ceil_div(count, kChunkValues)), [&](std::size_t chunk) {
    const std::int64_t first = static_cast<std::int64_t>(chunk) * kChunkValues;
    if (first < earliest) reader.visit(first, std::min(kChunkValues, count - first), search);
  });
  return earliest == count ? std::nullopt : std::optional(earliest / values_per_element);
}

}  // namespace ascendtool::compare::operators
