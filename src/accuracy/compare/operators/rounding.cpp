#include "accuracy/compare/operators/rounding.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>

#include "accuracy/metrics/elements.h"
#include "accuracy/metrics/tiles.h"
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
      absolute_((least_step_of(target) + least_step_of(golden)) / 2),
      largest_distance_(target == golden ? rounding_of(target) : kInfinity) {}

std::optional<bool> Rounding::explains(const metrics::Measurement& measurement) const {
  const Metrics& values = measurement.finite_values.value_or(measurement.values);
  if (values.max_absolute_error == 0) return true;
  if (std::isinf(measurement.error) || measurement.error > largest_distance_) return false;
  // The metrics say nothing of the elements whose golden is zero.
  return std::nullopt;
}

/// This walks the tensors in the order of their storage, with a loop that the compiler vectorises. A NaN
/// counts here even if both sides have it.
bool Rounding::may_have_stray(const diagnosis::OpenPair& open, Workers& workers) const {
  struct Strays {
    double count = 0;
    void merge(const Strays& other) { count += other.count; }
  };
  const PairWalk walk(open.tensors.target.view, open.tensors.golden.view, open.elements,
                      resident_budget(workers.jobs()));
  const auto add = [relative = relative_, absolute = absolute_](Strays& strays, const Tile& target,
                                                                const Tile& golden) {
    const metrics::WidePair pair(target, golden);
    // The sign bit of a margin is set if its element is too far off, and all bits of its exponent if it is no
    // number.
    std::uint64_t marks = 0;
    for (std::size_t i = 0; i < pair.count; ++i) {
      const auto margin = std::bit_cast<std::uint64_t>(relative * std::fabs(pair.golden[i]) + absolute -
                                                       std::fabs(pair.target[i] - pair.golden[i]));
      marks |= margin | (margin + (std::uint64_t{1} << 52));
    }
    strays.count += static_cast<double>(marks >> 63);
  };
  return metrics::sum_tiles<Strays>(walk, workers, add).count > 0;
}

std::optional<std::int64_t> Rounding::first_stray(const diagnosis::OpenPair& open, Workers& workers) const {
  if (!may_have_stray(open, workers)) return std::nullopt;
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
