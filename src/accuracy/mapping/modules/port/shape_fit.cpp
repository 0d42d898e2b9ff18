#include "accuracy/mapping/modules/port/shape_fit.h"

#include <algorithm>
#include <numeric>

namespace ascendtool::mapping {
namespace {

/// Batch, sequence, heads and features may come in any order. Further axes stay where they are.
constexpr std::size_t kMaxMovedAxes = 4;

bool crop_axis(std::int64_t& target, std::int64_t& golden, const ShapeRules& rules) {
  if (std::ranges::count(rules.paddings, Padding{target, golden}) == 0) return false;
  target = golden = std::min(target, golden);
  return true;
}

/// The vocabulary is the last axis of the logits, and either axis of a weight.
bool crop_vocabulary(ShapeFit& fit, const ShapeRules& rules) {
  if (fit.target.empty() || fit.golden.empty()) return false;
  if (crop_axis(fit.target.back(), fit.golden.back(), rules)) return true;
  return fit.target.size() <= 2 && fit.target.size() == fit.golden.size() &&
         crop_axis(fit.target.front(), fit.golden.front(), rules);
}

/// Returns whether `fewer` results from joining neighbouring axes of `more`, taken in this order.
bool merges_into(const Shape& more, const AxisOrder& order, const Shape& fewer) {
  auto wanted = fewer.begin();
  std::int64_t extent = 1;
  for (const std::size_t axis : order) {
    extent *= more[axis];
    if (wanted == fewer.end() || extent != *wanted) continue;
    ++wanted;
    extent = 1;
  }
  return wanted == fewer.end() && extent == 1;
}

AxisOrder unchanged_order(std::size_t rank) {
  AxisOrder order(rank);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

AxisOrder with_first_axes_swapped(AxisOrder order) {
  std::swap(order[0], order[1]);
  return order;
}

std::vector<AxisOrder> weight_orders(const Shape& target, const Shape& golden, const ShapeRules& rules) {
  const bool may_be_transposed = target.size() == 2 && golden == Shape{target[1], target[0]};
  if (may_be_transposed && (target != golden || rules.is_transposed)) return {AxisOrder{1, 0}};
  return target == golden ? std::vector<AxisOrder>{unchanged_order(target.size())} : std::vector<AxisOrder>();
}

std::vector<AxisOrder> activation_orders(const Shape& more, const Shape& fewer, const ShapeRules& rules) {
  AxisOrder order = unchanged_order(more.size());
  if (more == fewer) {
    // A batch that is as large as the sequence is long hides which of the two comes first.
    const bool may_swap = rules.is_port && more.size() > 2 && more[0] == more[1];
    return may_swap ? std::vector<AxisOrder>{order, with_first_axes_swapped(order)}
                    : std::vector<AxisOrder>{order};
  }
  // Between runs of one model, a matrix of another shape or features that moved are more likely a fault.
  if (more.size() < (rules.is_port ? 2 : 3)) return {};
  const auto moved =
      static_cast<std::ptrdiff_t>(std::min(more.size() - (rules.is_port ? 0 : 1), kMaxMovedAxes));
  std::vector<AxisOrder> orders;
  for (bool has_next = true; has_next;
       has_next = std::next_permutation(order.begin(), order.begin() + moved)) {
    if (merges_into(more, order, fewer)) orders.push_back(order);
  }
  return orders;
}

/// Two sides that each join batch and sequence into one axis have the same shape, but not the same order.
void split_tokens(Shape& shape, const Shape& swapped_extents) {
  if (shape.empty() || swapped_extents.empty() || shape.front() != element_count(swapped_extents)) return;
  shape.erase(shape.begin());
  shape.insert(shape.begin(), swapped_extents.begin(), swapped_extents.end());
}

}  // namespace

std::optional<ShapeFit> fit_shapes(const Shape& target, const Shape& golden, const ShapeRules& rules) {
  if (!checked_element_count(target) || !checked_element_count(golden)) return std::nullopt;
  ShapeFit fit{without_ones(target), without_ones(golden)};
  fit.is_cropped = crop_vocabulary(fit, rules);
  const std::int64_t count = element_count(fit.target);
  if (count != element_count(fit.golden) || (count == 0 && fit.target != fit.golden)) return std::nullopt;
  fit.permutes_target = fit.target.size() >= fit.golden.size();
  fit.permuted = fit.permutes_target ? fit.target : fit.golden;
  if (rules.is_weight) {
    fit.orders = weight_orders(fit.target, fit.golden, rules);
  } else {
    if (fit.target == fit.golden) split_tokens(fit.permuted, rules.swapped_extents);
    fit.orders = activation_orders(fit.permuted, fit.permutes_target ? fit.golden : fit.target, rules);
  }
  return fit.orders.empty() ? std::nullopt : std::optional(std::move(fit));
}

}  // namespace ascendtool::mapping
