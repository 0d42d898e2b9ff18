#include "accuracy/compare/operators/rearrangement.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>

#include "accuracy/compare/operators/rounding.h"
#include "tensor/range_reader.h"

namespace ascendtool::compare::operators {
namespace {

using mapping::ViewPair;

constexpr std::int64_t kSampleValues = 1 << 14;
/// A filter has up to five axes, which can be in 120 orders.
constexpr std::size_t kMaxAxesOrdered = 5;
constexpr std::int64_t kMaxSortedValues = 1 << 20;

std::vector<double> values_at(const RangeReader& reader, std::int64_t first, std::int64_t count) {
  std::vector<double> values(static_cast<std::size_t>(count));
  reader.read(first, values);
  return values;
}

bool are_same(const std::vector<double>& target, const std::vector<double>& golden,
              const Rounding& rounding) {
  return std::ranges::equal(target, golden, [&](double a, double b) { return rounding.explains(a, b); });
}

/// Compares the start, the middle and the end of two tensors of one size, in row-major order.
bool samples_agree(const TensorView& target, const TensorView& golden) {
  const Rounding rounding(target.type, golden.type);
  const RangeReader first(target);
  const RangeReader second(golden);
  const std::int64_t count = std::min(first.count(), kSampleValues);
  const std::int64_t last = first.count() - count;
  return std::ranges::all_of(std::array{std::int64_t{0}, last / 2, last}, [&](std::int64_t start) {
    return are_same(values_at(first, start, count), values_at(second, start, count), rounding);
  });
}

std::optional<std::vector<std::size_t>> find_axis_order(const TensorView& target, const TensorView& golden) {
  if (golden.shape.size() != target.shape.size() || golden.shape.size() > kMaxAxesOrdered)
    return std::nullopt;
  std::vector<std::size_t> order(golden.shape.size());
  std::iota(order.begin(), order.end(), 0);
  while (std::ranges::next_permutation(order).found) {
    const TensorView turned = transposed(golden, order);
    if (turned.shape == target.shape && samples_agree(target, turned)) return order;
  }
  return std::nullopt;
}

/// If the columns changed places, each row still has its own values.
bool has_permuted_columns(const TensorView& target, const TensorView& golden) {
  const std::int64_t width = golden.shape.empty() ? 1 : golden.shape.back();
  if (width > kMaxSortedValues) return false;
  const Rounding rounding(target.type, golden.type);
  const RangeReader first(target);
  const RangeReader second(golden);
  const std::int64_t last = golden.count() / width - 1;
  bool has_moved = false;
  for (const std::int64_t row : {std::int64_t{0}, last / 2, last}) {
    std::array rows{values_at(first, row * width, width), values_at(second, row * width, width)};
    has_moved = has_moved || !are_same(rows[0], rows[1], rounding);
    for (std::vector<double>& values : rows) {
      std::erase_if(values, [](double value) { return std::isnan(value); });
      std::ranges::sort(values);
    }
    if (!are_same(rows[0], rows[1], rounding)) return false;
  }
  return has_moved;
}

bool is_start_of(const TensorView& part, const TensorView& whole) {
  return std::ranges::equal(part.shape, whole.shape, std::less_equal()) &&
         samples_agree(part, cropped(whole, part.shape));
}

}  // namespace

Rearrangement find_rearrangement(const ViewPair& views) {
  using enum Rearrangement::Kind;
  if (traits(views.target.type).is_complex() || traits(views.golden.type).is_complex()) return {};
  const TensorView target = with_plain_grid(views.target);
  const TensorView golden = with_plain_grid(views.golden);
  if (target.count() != golden.count())
    return {is_start_of(target, golden) || is_start_of(golden, target) ? kPadded : kNone};
  const bool has_one_shape = target.shape == golden.shape;
  // If the samples agree as they lie, they cannot show what else is wrong.
  if (samples_agree(target, golden)) return {has_one_shape ? kNone : kReshaped};
  if (std::optional<std::vector<std::size_t>> axes = find_axis_order(target, golden))
    return {kTransposed, *std::move(axes)};
  return {has_one_shape && has_permuted_columns(target, golden) ? kColumnsPermuted : kNone};
}

}  // namespace ascendtool::compare::operators
