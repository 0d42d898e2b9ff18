#include "accuracy/replay/core/views.h"

#include <algorithm>
#include <numeric>
#include <string>

#include "tensor/tile_kernels.h"

namespace ascendtool::replay {
namespace {

/// A plain file's view has one segment and no blocks.
Shape strides_of(const TensorView& view) {
  Shape strides;
  for (const Axis& axis : view.segments.front().axes) strides.push_back(axis.stride);
  return strides;
}

TensorView restrided(const TensorView& view, Shape shape, const Shape& strides, std::int64_t shift = 0) {
  TensorView result =
      strided_view(view.type, view.storage, std::move(shape), strides, view.segments.front().base + shift);
  result.big_endian = view.big_endian;
  return result;
}

}  // namespace

std::size_t axis_of(const TensorView& view, std::int64_t axis) {
  const std::int64_t rank = std::ssize(view.shape);
  require_fit(axis >= -rank && axis < rank);
  return static_cast<std::size_t>(axis < 0 ? axis + rank : axis);
}

TensorView with_shape(const TensorView& view, Shape shape) {
  if (const auto open = std::ranges::find(shape, -1); open != shape.end()) {
    *open = 1;
    *open = view.count() / std::max<std::int64_t>(checked_element_count(shape).value_or(0), 1);
  }
  require_fit(checked_element_count(shape) == view.count());
  const TensorView result = reshaped(view, shape);
  require_fit(result.grid == result.shape || result.count() <= kMaxValuesHeld);
  return with_plain_grid(result);
}

TensorView permute(const TensorView& view, const std::vector<std::size_t>& order) {
  require_fit(order.size() == view.shape.size());
  return transposed(view, order);
}

TensorView swap_last_axes(const TensorView& view) { return move_to_end(view, {axis_of(view, -2)}); }

TensorView move_to_end(const TensorView& view, const std::vector<std::size_t>& axes) {
  std::vector<std::size_t> order(view.shape.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](std::size_t axis) { return std::ranges::count(axes, axis) > 0; });
  order.insert(order.end(), axes.begin(), axes.end());
  return permute(view, order);
}

TensorView slice(TensorView view, std::int64_t axis, std::int64_t first, std::int64_t count) {
  const std::size_t position = axis_of(view, axis);
  require_fit(first >= 0 && count > 0 && first + count <= view.shape[position]);
  const Shape strides = strides_of(view);
  view.shape[position] = count;
  return restrided(view, view.shape, strides, first * strides[position]);
}

TensorView broadcast(const TensorView& view, const Shape& shape) {
  require_fit(view.shape.size() <= shape.size() && checked_element_count(shape));
  const std::size_t added = shape.size() - view.shape.size();
  Shape strides = strides_of(view);
  strides.insert(strides.begin(), added, 0);
  for (std::size_t axis = added; axis < shape.size(); ++axis) {
    if (view.shape[axis - added] == shape[axis]) continue;
    require_fit(view.shape[axis - added] == 1);
    strides[axis] = 0;
  }
  return restrided(view, shape, strides);
}

TensorView matrix_at(const TensorView& view, std::int64_t position) {
  const Shape shape{extent_of(view, -2), extent_of(view, -1)};
  const Shape strides = strides_of(view);
  return restrided(view, shape, {strides.end() - 2, strides.end()},
                   offset_at(view, position * shape[0] * shape[1]) - view.segments.front().base);
}

TensorView view_of_values(const Values& values, const Shape& shape) {
  require_fit(checked_element_count(shape) == values.size());
  std::string bytes(reinterpret_cast<const char*>(values.data()),
                    static_cast<std::size_t>(values.size()) * sizeof(float));
  return dense_view(ElementType::kFloat32, Storage(std::move(bytes)), shape);
}

std::int64_t offset_at(const TensorView& view, std::int64_t position) {
  const Segment& segment = view.segments.front();
  std::int64_t offset = segment.base;
  for (std::size_t axis = view.shape.size(); axis-- > 0; position /= view.shape[axis])
    offset += position % view.shape[axis] * segment.axes[axis].stride;
  return offset;
}

bool is_contiguous(const TensorView& view) {
  std::int64_t expected = 1;
  for (std::size_t axis = view.shape.size(); axis-- > 0; expected *= view.shape[axis]) {
    if (view.shape[axis] > 1 && view.segments.front().axes[axis].stride != expected) return false;
  }
  return true;
}

// A contiguous view is read into the cache with system calls, which is quicker than mapping it for one pass.
FloatReader::FloatReader(const TensorView& view) : view_(view) {
  if (is_contiguous(view) && !view.big_endian) return;
  ranges_.emplace(view, view.storage.size());
  if (offset_at(view, view.count() - 1) == offset_at(view, 0)) constant_ = read(0, 1)[0];
}

void FloatReader::read(std::int64_t first, std::int64_t count, float* out) {
  require_fit(first >= 0 && count >= 0 && first + count <= view_.count());
  const auto size = static_cast<std::size_t>(count);
  if (constant_) {
    std::fill_n(out, size, *constant_);
    return;
  }
  const ElementTraits& type = traits(view_.type);
  raw_.resize(std::max(raw_.size(), size * type.bytes()));
  if (ranges_) {
    ranges_->read_raw(first, count, raw_.data());
  } else {
    view_.storage.read(static_cast<std::uint64_t>(view_.segments.front().base + first) * type.bytes(),
                       std::span(raw_).first(size * type.bytes()));
  }
  if (type.exact_in_float) return decode(view_.type, raw_.data(), size, out);
  Eigen::ArrayXd wide(count);
  decode(view_.type, raw_.data(), size, wide.data());
  Values::Map(out, count) = wide.cast<float>();
}

Values FloatReader::read(std::int64_t first, std::int64_t count) {
  require_fit(count <= kMaxValuesHeld);
  Values values(count);
  read(first, count, values.data());
  return values;
}

}  // namespace ascendtool::replay
