#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "support/scratch.h"
#include "tensor/dice.h"
#include "tensor/view.h"

namespace ascendtool::test {

struct KnownTensor {
  TensorView view;
  /// What the view must yield in row-major order; two values for a complex element.
  std::vector<double> values;
};

struct RandomPair {
  KnownTensor target;
  KnownTensor golden;
  std::string description;
};

/// Two tensors with about `size` elements, as `align` returns them. Each has a random element type, layout
/// and byte order, holds garbage in its padding, and lies in memory, in a file of `scratch` or in shards.
/// The target may have been cropped, or have another shape of the same count.
RandomPair random_pair(Dice& dice, std::int64_t size, const Scratch& scratch);

}  // namespace ascendtool::test
