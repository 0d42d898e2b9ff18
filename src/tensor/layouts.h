#pragma once

#include <optional>
#include <span>
#include <string>

#include "tensor/format.h"
#include "tensor/view.h"

namespace ascendtool {

inline constexpr const char* kEmptyTensor = "the tensor is empty";

/// Describes a tensor as its file stores it.
struct StoredTensor {
  std::string path;
  /// The view has the stored shape. If `skip_reason` is set, only the shape is meaningful.
  TensorView view;
  /// This is empty for a host array, because only the network knows its layout.
  std::optional<Format> format;
  Shape original_shape;     ///< the shape before blocking and padding, if the file has it
  std::int64_t groups = 1;  ///< the number of groups of a convolution filter
  std::uint64_t address = 0;
  /// This says why the values cannot be read, for example that the tensor is empty. Otherwise it is empty.
  std::string skip_reason;
  bool is_opaque = false;   ///< its type is known, but holds no numbers that we can decode
  bool is_untyped = false;  ///< the file gives no type, so the view shows its bytes

  bool is_empty() const { return skip_reason == kEmptyTensor; }
};

/// Holds a tensor without blocks or padding, and the order of its axes.
struct LogicalTensor {
  TensorView view;
  Format layout = Format::kND;
};

/// Removes blocks and padding. A plain tensor is unchanged, and a host array is assumed to be in the origin
/// format. A blocked tensor takes the first of `logical_shapes` from which the device would have made its
/// stored shape. Each shape is tried in the origin format, and then in the rest of its family. Returns
/// nothing if no shape fits, or if we cannot restore the format.
std::optional<LogicalTensor> restore(const StoredTensor& tensor, std::span<const Shape> logical_shapes,
                                     std::optional<Format> origin_format);

/// Returns the FRACTAL_Z shape, with N0 = C0 = `block`, of a filter whose layout belongs to a family. Returns
/// nothing unless `groups` divides the filter's N.
std::optional<Shape> stored_filter_shape(const LogicalTensor& filter, std::int64_t groups,
                                         std::int64_t block);

/// Returns whether `restore` supports the format.
bool is_restorable(Format format);

/// Returns whether both layouts are in one family, and the tensor has that family's number of dimensions.
bool can_transpose(const LogicalTensor& tensor, Format layout);
/// Returns the tensor in `layout` if `can_transpose` allows it, and otherwise unchanged.
LogicalTensor in_layout(LogicalTensor tensor, Format layout);

}  // namespace ascendtool
