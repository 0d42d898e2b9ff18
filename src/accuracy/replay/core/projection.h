#pragma once

#include <functional>
#include <optional>

#include "accuracy/replay/core/matrix.h"
#include "accuracy/replay/core/residual.h"

// A product is never multiplied out. For a few vectors r of random signs, output r is compared with
// left (right r), which takes one pass over each tensor. Only the worst rows are then computed in full.

namespace ascendtool::replay {

/// Describes output = factor left right + addend, for each matrix of a batch.
struct Product {
  /// This is a view of the call's output. Its last two axes are the rows and the columns.
  TensorView output;
  std::function<Matrix(std::int64_t position)> left;
  std::function<Matrix(std::int64_t position)> right;
  bool shares_right = false;  ///< the whole batch has one right matrix
  float factor = 1;
  std::optional<TensorView> addend;  ///< It is broadcast to the output's shape.
  float addend_factor = 1;
};

/// Broadcasts the leading axes of the two operands to those of the output.
Product product_of(const TensorView& output, const TensorView& left, const TensorView& right);

Residual check_product(const Inputs& inputs, const Product& product);

}  // namespace ascendtool::replay
