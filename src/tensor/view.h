#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "tensor/element_type.h"
#include "tensor/shape.h"
#include "tensor/storage.h"

namespace ascendtool {

/// Maps a position along one logical axis to an offset in the storage, counted in elements.
struct Axis {
  std::int64_t stride = 0;
  /// If this is not 0, the axis is stored in blocks of this many positions, which lie `block_stride` apart.
  std::int64_t block = 0;
  std::int64_t block_stride = 0;
  std::int64_t phase = 0;  ///< the number of places in the blocks before position 0

  std::int64_t offset(std::int64_t position) const {
    if (block == 0) return position * stride;
    return (position + phase) / block * block_stride + (position + phase) % block * stride;
  }
};

/// A box is a rectangular region of a tensor.
struct Box {
  Shape origin;
  Shape extent;
};

/// A segment is a region whose elements follow one formula: `base` plus each axis's offset from the box's
/// origin. Only grouped filters need more than one segment.
struct Segment {
  Box box;
  std::int64_t base = 0;
  std::vector<Axis> axes;
};

/// Describes how to find a tensor's elements in stored bytes. Restoring, transposing, cropping and reshaping
/// change only the view, and move no data.
struct TensorView {
  ElementType type = ElementType::kFloat32;
  bool big_endian = false;
  Storage storage;
  Shape shape;
  /// The segments cover this shape. It has the elements of `shape` in the same row-major order, and differs
  /// from `shape` only after a reshape that strides cannot express.
  Shape grid;
  std::vector<Segment> segments;

  std::int64_t count() const { return element_count(shape); }
};

TensorView strided_view(ElementType type, Storage storage, Shape shape, const Shape& strides,
                        std::int64_t base = 0);
TensorView dense_view(ElementType type, Storage storage, const Shape& shape);

/// Returns the same elements in the same order. `shape` must have the same element count.
TensorView reshaped(TensorView view, const Shape& shape);

/// Axis i of the result is axis `order[i]` of the view. The view must have `grid == shape`.
TensorView transposed(TensorView view, std::span<const std::size_t> order);

/// Keeps the first `shape[i]` positions of each axis i. The view must have `grid == shape`.
TensorView cropped(TensorView view, const Shape& shape);

/// Gives a complex tensor one more axis, for the real and imaginary parts. Any other tensor is unchanged.
TensorView as_real(TensorView view);

/// Returns boxes that hold, in order, the `count` elements of a row-major `grid` that start at `first`.
std::vector<Box> boxes_of_range(const Shape& grid, std::int64_t first, std::int64_t count);

std::optional<Box> intersection(const Box& a, const Box& b);

}  // namespace ascendtool
