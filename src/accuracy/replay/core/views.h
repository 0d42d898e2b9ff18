#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <exception>
#include <optional>
#include <vector>

#include "tensor/range_reader.h"

// Formulas rearrange the views of plain files with these functions, which check what they are asked for.

namespace ascendtool::replay {

/// A formula throws this for a call that it does not describe. Such a call is not replayed.
struct Misfit : std::exception {};

inline void require_fit(bool fits) {
  if (!fits) throw Misfit();
}

using Values = Eigen::ArrayXf;

/// A formula holds no more values than this in one array.
inline constexpr std::int64_t kMaxValuesHeld = 1 << 25;

/// Turns an axis as Python counts it, from the end if negative, into a position.
std::size_t axis_of(const TensorView& view, std::int64_t axis);
inline std::int64_t extent_of(const TensorView& view, std::int64_t axis) {
  return view.shape[axis_of(view, axis)];
}

/// One extent may be -1, and then takes what is left.
TensorView with_shape(const TensorView& view, Shape shape);
TensorView permute(const TensorView& view, const std::vector<std::size_t>& order);
TensorView swap_last_axes(const TensorView& view);
TensorView move_to_end(const TensorView& view, const std::vector<std::size_t>& axes);
TensorView slice(TensorView view, std::int64_t axis, std::int64_t first, std::int64_t count);
/// Repeats the view as NumPy's broadcasting does.
TensorView broadcast(const TensorView& view, const Shape& shape);
/// Returns the matrix at a position among all but the last two axes.
TensorView matrix_at(const TensorView& view, std::int64_t position);
TensorView view_of_values(const Values& values, const Shape& shape);

/// Returns where the element at a row-major position lies in the storage.
std::int64_t offset_at(const TensorView& view, std::int64_t position);
/// Returns whether the elements follow each other in the storage.
bool is_contiguous(const TensorView& view);

/// Reads ranges of a view as floats. Each thread needs its own reader. Reading throws a FileError if the file
/// has been cut short.
class FloatReader {
 public:
  explicit FloatReader(const TensorView& view);

  void read(std::int64_t first, std::int64_t count, float* out);
  Values read(std::int64_t first, std::int64_t count);

 private:
  TensorView view_;
  std::optional<RangeReader> ranges_;  // only for a view that is not contiguous
  std::optional<float> constant_;      // only for one value that is repeated
  std::vector<std::byte> raw_;
};

inline Values read_all(const TensorView& view) { return FloatReader(view).read(0, view.count()); }

}  // namespace ascendtool::replay
