#pragma once

#include <functional>

#include "accuracy/replay/core/residual.h"

// A formula checks the output of one kind of call against its inputs. It throws a Misfit for a call that it
// does not describe. The table of operators says which formula a call has, and names its arguments.

namespace ascendtool::replay {

using Formula = std::function<Residual(const Inputs& inputs)>;

// These are in products.cpp.
Residual check_linear(const Inputs& inputs);
/// The layers of Megatron and vLLM may return their bias for a later kernel to add.
Residual check_parallel_linear(const Inputs& inputs);
/// The weight has a row for each input, as in the Conv1D of Hugging Face.
Residual check_transposed_linear(const Inputs& inputs);
Residual check_matmul(const Inputs& inputs);
Residual check_addmm(const Inputs& inputs);
Residual check_linear_gradient(const Inputs& inputs);
Residual check_transposed_linear_gradient(const Inputs& inputs);
Residual check_matmul_gradient(const Inputs& inputs);

// These are in convolution.cpp.
Residual check_convolution(const Inputs& inputs);
Residual check_transposed_convolution(const Inputs& inputs);

// These are in norms.cpp.
Residual check_layer_norm(const Inputs& inputs);
Residual check_rms_norm(const Inputs& inputs);
Residual check_group_norm(const Inputs& inputs);
Residual check_batch_norm(const Inputs& inputs);

// These are in rows.cpp.
Residual check_softmax(const Inputs& inputs);
Residual check_log_softmax(const Inputs& inputs);
Residual check_masked_softmax(const Inputs& inputs);
Residual check_sum(const Inputs& inputs);
Residual check_mean(const Inputs& inputs);
Residual check_variance(const Inputs& inputs);
Residual check_maximum(const Inputs& inputs);
Residual check_minimum(const Inputs& inputs);
Residual check_top_k(const Inputs& inputs);
Residual check_embedding(const Inputs& inputs);
Residual check_swiglu(const Inputs& inputs);
Residual check_rotary(const Inputs& inputs);

// These are in attention_calls.cpp.
Residual check_dot_product_attention(const Inputs& inputs);
Residual check_fusion_attention(const Inputs& inputs);
Residual check_flash_attention(const Inputs& inputs);
/// Checks what an attention module computes between its projections, of which a dump of modules has no call.
Residual check_attention_core(const Inputs& inputs);

}  // namespace ascendtool::replay
