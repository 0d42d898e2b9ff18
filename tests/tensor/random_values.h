#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "tensor/dice.h"

namespace ascendtool::test {

struct ValuePair {
  std::vector<double> target;
  std::vector<double> golden;
  std::string description;
};

/// What layers put out, healthy and faulty: of any magnitude, sparse or constant, with masks, NaN and
/// infinities.
ValuePair random_values(Dice& dice, std::size_t count);

}  // namespace ascendtool::test
