#pragma once

#include <cstdint>
#include <string_view>

// CANN and PyTorch have many names for one operation. This file reduces them to one list, so that the rules
// need not know the device.

namespace ascendtool::profile {

enum class Operation : std::uint8_t {
  kOther,
  kProduct,
  kBatchProduct,
  kGroupedProduct,  ///< the products of all experts of a rank in one kernel
  kConvolution,
  kAttention,
  kAiCpu,
  kExchange,
  kNorm,
  kGroupNorm,
  kForeach,     ///< arithmetic on lists of tensors
  kForeachAdd,  ///< With this, an optimiser changes the weights.
  kFusedOptimiser,
  kTransData,
  kFill,
  // The operations from here on only stream through their tensors, so neighbours can share one kernel.
  kCopy,
  kCast,
  kConcat,
  kIndex,
  kSum,
  kMean,
  kMax,
  kNll,
  kSoftmax,
  kSoftmaxGrad,
  kLogSoftmax,
  kLogSoftmaxGrad,
  kAdd,
  kSub,
  kMul,
  kDiv,
  kNeg,
  kPow,
  kSqrt,
  kExp,
  kCos,
  kSin,
  kTanh,
  kSigmoid,
  kSilu,
  kGelu,
  kActivationGrad,
  kMask,
  kLerp,
  kAddcmul,
  kAddcdiv,
  kElementwise,
};

/// `type` is the profiler's type of an NPU's kernel, or the operator that launched a GPU's.
Operation operation_of_type(std::string_view type);
/// Returns the operation that a pattern calls by this word. The word must be known.
Operation operation_of_word(std::string_view word);

/// An operator on a GPU launches one main kernel for each product, and may launch helpers that reduce or
/// convert.
bool is_main_gpu_kernel(std::string_view name);

inline bool is_product(Operation operation) {
  return operation >= Operation::kProduct && operation <= Operation::kGroupedProduct;
}
/// Returns whether the Cube unit, or a GPU's tensor cores, do the work.
inline bool is_matrix_work(Operation operation) {
  return operation >= Operation::kProduct && operation <= Operation::kAttention;
}
inline bool is_streaming(Operation operation) { return operation >= Operation::kCopy; }
inline bool is_movement(Operation operation) {
  return operation >= Operation::kTransData && operation <= Operation::kConcat;
}
inline bool is_elementwise(Operation operation) { return operation >= Operation::kSoftmax; }

}  // namespace ascendtool::profile
