#pragma once

#include <string>
#include <string_view>

#include "profile/model/slice_arguments.h"

namespace ascendtool::profile {

/// Holds what a GPU trace with `record_shapes=True` says about one call of an operator. The lists are written
/// as in an NPU's kernel table.
struct OperatorArguments {
  std::string input_shapes;
  std::string input_types;
  std::string output_shapes;  ///< known only for a convolution, whose FLOPs depend on it
  bool is_causal = false;     ///< true for an attention that computes only half of its scores
};

OperatorArguments read_operator_arguments(std::string_view name, const SliceArguments& arguments);

/// Turns a list such as `[[8, 64], [64]]` into "8,64;64".
std::string tensor_list_of(std::string_view json);

}  // namespace ascendtool::profile
