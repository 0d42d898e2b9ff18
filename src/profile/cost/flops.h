#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "profile/cost/operations.h"
#include "profile/model/tensor_list.h"

namespace ascendtool::profile {

struct KernelTensors {
  std::vector<KernelTensor> inputs;
  std::vector<KernelTensor> outputs;
  bool is_on_gpu = false;
};

/// Counts a multiplication and an addition as two. Returns 0 if the shapes do not show the figure.
double flops_of(Operation operation, std::string_view type, const KernelTensors& tensors, bool is_causal);

/// Returns the two matrices of a product, or nothing.
std::span<const KernelTensor> operands_of(const KernelTensors& tensors);
double gpu_product_output_elements(const KernelTensors& tensors);

}  // namespace ascendtool::profile
