#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "tensor/shape.h"

// A port may keep the same values in another shape. This file says which shapes can hold the same tensor.

namespace ascendtool::mapping {

/// The two sizes of a vocabulary that one side has padded.
struct Padding {
  std::int64_t target = 0;
  std::int64_t golden = 0;

  bool operator==(const Padding&) const = default;
};

struct ShapeRules {
  std::vector<Padding> paddings;
  /// These are the target's first two extents, if the golden has batch and sequence the other way round.
  Shape swapped_extents;
  bool is_port = false;        ///< the models are written differently, so any order of the axes is possible
  bool is_weight = false;      ///< the tensor is a weight or its gradient
  bool is_transposed = false;  ///< such layers store their matrices the other way round, even square ones
};

using AxisOrder = std::vector<std::size_t>;

/// Says how to view two tensors so that their elements pair up. Axes of extent 1 are left out.
struct ShapeFit {
  // These are the shapes without padding.
  Shape target;
  Shape golden;
  bool is_cropped = false;
  /// The side with more axes is permuted by one of `orders`, and the other side is reshaped to the result.
  /// The shapes alone cannot tell which order is right. The likeliest comes first.
  bool permutes_target = true;
  Shape permuted;  ///< the shape that this side is given first
  std::vector<AxisOrder> orders;
};

/// Returns nothing if the two shapes cannot hold the same tensor.
std::optional<ShapeFit> fit_shapes(const Shape& target, const Shape& golden, const ShapeRules& rules);

}  // namespace ascendtool::mapping
