#pragma once

#include <optional>

#include "accuracy/mapping/operators/pairing.h"
#include "accuracy/mapping/operators/plain_tensors.h"

namespace ascendtool::mapping {

/// These describe the files that do not describe themselves.
struct RawOptions {
  std::optional<ElementType> target_type;
  std::optional<ElementType> golden_type;
  std::optional<Shape> shape;
  bool needs_equal_shapes =
      false;  ///< a weight of another shape cannot be loaded, even if it has the same values
};

/// Opens two plain tensors as output 0 of the pair's row, and gives them one shape. If one is unreadable or
/// they do not match, the row stays bare and says why.
void open_plain_pair(const PlainTensor& target, const PlainTensor& golden, const RawOptions& options,
                     TensorPair& pair);

/// Opens two plain tensors whatever their shapes. Returns nothing if one of them has no values.
std::optional<ViewPair> open_plain_views(const PlainTensor& target, const PlainTensor& golden,
                                         const RawOptions& options);

}  // namespace ascendtool::mapping
