#include "tensor/view.h"

#include <algorithm>
#include <cassert>

namespace ascendtool {
namespace {

/// Groups consecutive axes of two shapes that hold the same elements.
struct AxisGroup {
  std::vector<std::size_t> from;
  std::vector<std::size_t> to;
};

/// Axes of extent 1 are in no group.
std::vector<AxisGroup> group_axes(const Shape& from, const Shape& to) {
  std::vector<AxisGroup> groups;
  std::int64_t from_count = 1;
  std::int64_t to_count = 1;
  std::size_t i = 0;
  std::size_t j = 0;
  while (i < from.size() || j < to.size()) {
    const bool take_from = i < from.size() && (j == to.size() || from_count <= to_count);
    const std::size_t axis = take_from ? i++ : j++;
    const std::int64_t extent = take_from ? from[axis] : to[axis];
    if (extent == 1) continue;
    if (from_count == to_count) groups.emplace_back();
    (take_from ? groups.back().from : groups.back().to).push_back(axis);
    (take_from ? from_count : to_count) *= extent;
  }
  return groups;
}

/// Returns whether the segment covers these axes completely, and walks them with a single stride.
bool is_one_run(const Segment& segment, const std::vector<std::size_t>& axes, const Shape& grid) {
  std::int64_t expected = segment.axes[axes.back()].stride;
  for (std::size_t i = axes.size(); i-- > 0;) {
    const Axis& axis = segment.axes[axes[i]];
    if (axis.block != 0 || axis.stride != expected || segment.box.extent[axes[i]] != grid[axes[i]])
      return false;
    expected *= grid[axes[i]];
  }
  return true;
}

std::optional<Segment> regridded(const Segment& segment, const std::vector<AxisGroup>& groups,
                                 const Shape& grid, const Shape& shape) {
  Segment result{{Shape(shape.size(), 0), shape}, segment.base, std::vector<Axis>(shape.size())};
  for (std::size_t axis = 0; axis < grid.size(); ++axis) {
    if (grid[axis] == 1) result.base += segment.axes[axis].offset(0);
  }
  for (const auto& [from, to] : groups) {
    if (from.size() == 1 && to.size() == 1) {
      result.box.origin[to[0]] = segment.box.origin[from[0]];
      result.box.extent[to[0]] = segment.box.extent[from[0]];
      result.axes[to[0]] = segment.axes[from[0]];
      continue;
    }
    if (!is_one_run(segment, from, grid)) return std::nullopt;
    std::int64_t stride = segment.axes[from.back()].stride;
    for (std::size_t i = to.size(); i-- > 0;) {
      result.axes[to[i]].stride = stride;
      stride *= shape[to[i]];
    }
  }
  return result;
}

template <class T>
std::vector<T> permuted(const std::vector<T>& items, std::span<const std::size_t> order) {
  std::vector<T> result;
  result.reserve(order.size());
  for (const std::size_t source : order) result.push_back(items[source]);
  return result;
}

}  // namespace

TensorView strided_view(ElementType type, Storage storage, Shape shape, const Shape& strides,
                        std::int64_t base) {
  TensorView view{.type = type, .storage = std::move(storage), .shape = std::move(shape)};
  view.grid = view.shape;
  Segment& segment = view.segments.emplace_back(Segment{{Shape(view.shape.size(), 0), view.shape}, base, {}});
  segment.axes.reserve(strides.size());
  for (const std::int64_t stride : strides) segment.axes.push_back({.stride = stride});
  return view;
}

TensorView dense_view(ElementType type, Storage storage, const Shape& shape) {
  return strided_view(type, std::move(storage), shape, row_major_strides(shape));
}

TensorView reshaped(TensorView view, const Shape& shape) {
  assert(view.count() == element_count(shape));
  view.shape = shape;
  if (view.grid == shape || view.count() == 0) return view;
  const std::vector<AxisGroup> groups = group_axes(view.grid, shape);
  std::vector<Segment> segments;
  for (const Segment& segment : view.segments) {
    std::optional<Segment> moved = regridded(segment, groups, view.grid, shape);
    if (!moved) return view;
    segments.push_back(std::move(*moved));
  }
  view.segments = std::move(segments);
  view.grid = shape;
  return view;
}

TensorView transposed(TensorView view, std::span<const std::size_t> order) {
  assert(view.grid == view.shape && order.size() == view.shape.size());
  view.grid = view.shape = permuted(view.shape, order);
  for (Segment& segment : view.segments) {
    segment.box = {permuted(segment.box.origin, order), permuted(segment.box.extent, order)};
    segment.axes = permuted(segment.axes, order);
  }
  return view;
}

TensorView cropped(TensorView view, const Shape& shape) {
  assert(view.grid == view.shape);
  const Box kept{Shape(shape.size(), 0), shape};
  std::vector<Segment> segments;
  for (Segment& segment : view.segments) {
    if (std::optional<Box> box = intersection(segment.box, kept)) {
      segment.box = std::move(*box);
      segments.push_back(std::move(segment));
    }
  }
  view.segments = std::move(segments);
  view.grid = view.shape = shape;
  return view;
}

TensorView as_real(TensorView view) {
  if (!traits(view.type).is_complex()) return view;
  view.type = traits(view.type).read_as;
  view.shape.push_back(2);
  view.grid.push_back(2);
  for (Segment& segment : view.segments) {
    segment.base *= 2;
    for (Axis& axis : segment.axes) {
      axis.stride *= 2;
      axis.block_stride *= 2;
    }
    segment.box.origin.push_back(0);
    segment.box.extent.push_back(2);
    segment.axes.push_back({.stride = 1});
  }
  return view;
}

std::vector<Box> boxes_of_range(const Shape& grid, std::int64_t first, std::int64_t count) {
  if (count == 0) return {};
  if (count == element_count(grid)) return {Box{Shape(grid.size(), 0), grid}};
  const Shape strides = row_major_strides(grid);
  std::vector<Box> boxes;
  while (count > 0) {
    // Find the outermost axis along which a whole slice starts here and still fits.
    std::size_t axis = 0;
    while (first % strides[axis] != 0 || strides[axis] > count) ++axis;
    Box box{coordinates_of(first, grid), grid};
    std::fill_n(box.extent.begin(), axis, 1);
    box.extent[axis] = std::min(count / strides[axis], grid[axis] - box.origin[axis]);
    first += box.extent[axis] * strides[axis];
    count -= box.extent[axis] * strides[axis];
    boxes.push_back(std::move(box));
  }
  return boxes;
}

std::optional<Box> intersection(const Box& a, const Box& b) {
  const auto start = [&](std::size_t axis) { return std::max(a.origin[axis], b.origin[axis]); };
  const auto end = [&](std::size_t axis) {
    return std::min(a.origin[axis] + a.extent[axis], b.origin[axis] + b.extent[axis]);
  };
  for (std::size_t axis = 0; axis < a.origin.size(); ++axis) {
    if (start(axis) >= end(axis)) return std::nullopt;
  }
  Box common = a;
  for (std::size_t axis = 0; axis < a.origin.size(); ++axis) {
    common.origin[axis] = start(axis);
    common.extent[axis] = end(axis) - start(axis);
  }
  return common;
}

}  // namespace ascendtool
