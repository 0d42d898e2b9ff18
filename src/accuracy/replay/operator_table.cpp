#include "accuracy/replay/operator_table.h"

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "accuracy/replay/formulas/elementwise.h"
#include "base/text/text.h"

namespace ascendtool::replay {
namespace {

constexpr bool kHasSettings = true;
constexpr std::string_view kLinearSignature =
    "input weight bias weight_scale weight_offset input_scale input_offset deq_scale quant_bias";
constexpr std::string_view kTransposedLinear = "transposed-linear";

Operator activation_row(std::string_view names, const Activation& activation,
                        std::string_view signature = "input inplace", bool has_settings = false) {
  return {names, signature, forward_of(activation), backward_of(activation), has_settings};
}

Operator unary_row(std::string_view names, Values (*function)(const Values&)) {
  return {names, "input", unary(function)};
}

Operator binary_row(std::string_view names, Values (*function)(const Values&, const Values&)) {
  return {names, "input other alpha", binary(function)};
}

const std::vector<Operator>& operator_rows() {
  using X = const Values&;
  // clang-format off
  static const std::vector<Operator> kRows{
    // Products
    {"linear dense npulinear", kLinearSignature, check_linear, check_linear_gradient},
    {"*linear", kLinearSignature, check_parallel_linear, check_linear_gradient, kHasSettings},
    {kTransposedLinear, "input weight bias", check_transposed_linear, check_transposed_linear_gradient},
    {"matmul mm bmm mv batchmatmul matmulext batchmatmulext npubmmv2", "mat1 mat2 transpose_a transpose_b",
     check_matmul, check_matmul_gradient, kHasSettings},
    {"addmm baddbmm", "input mat1 mat2 beta alpha", check_addmm, check_matmul_gradient},
    {"conv1d conv2d conv3d *conv2d",
     "input weight bias stride padding dilation groups pad_mode weight_scale weight_offset input_scale input_offset",
     check_convolution, {}, kHasSettings},
    {"convtranspose1d convtranspose2d convtranspose3d",
     "input weight bias stride padding output_padding groups dilation", check_transposed_convolution},

    // Norms
    {"layernorm layernormext npulayernormeval *layernorm", "input normalized_shape weight bias eps cudnn_enable",
     check_layer_norm, {}, kHasSettings},
    {"rmsnorm *rmsnorm", "input normalized_shape weight eps residual", check_rms_norm, {}, kHasSettings},
    {"npurmsnorm primitive.rmsnorm", "input weight eps", check_rms_norm, {}, kHasSettings},
    {"npuaddrmsnorm", "input residual weight eps", check_rms_norm},
    {"groupnorm", "input num_groups weight bias eps cudnn_enabled", check_group_norm, {}, kHasSettings},
    {"batchnorm batchnorm1d batchnorm2d batchnorm3d",
     "input running_mean running_var weight bias training momentum eps", check_batch_norm, {}, kHasSettings},
    {"torch.batchnorm", "input weight bias running_mean running_var training momentum eps cudnn_enabled",
     check_batch_norm},

    // Attention
    {"scaleddotproductattention", "query key value attn_mask dropout_p is_causal scale enable_gqa",
     check_dot_product_attention},
    {"npufusionattention",
     "query key value head_num input_layout pse padding_mask atten_mask scale keep_prob pre_tockens next_tockens "
     "inner_precise prefix actual_seq_qlen actual_seq_kvlen sparse_mode gen_mask_parallel sync",
     check_fusion_attention},
    {"npupromptflashattention npuincreflashattention npufusedinferattentionscore",
     "query key value atten_mask num_heads num_key_value_heads scale_value input_layout sparse_mode pre_tokens "
     "next_tokens inner_precise",
     check_flash_attention},
    {kAttentionCore, "query key value qkv cos sin mask", check_attention_core, {}, kHasSettings},
    {"softmax", "input dim *", check_softmax, {}, kHasSettings},
    {"logsoftmax", "input dim *", check_log_softmax, {}, kHasSettings},
    {"npuscaledmaskedsoftmax", "input mask scale fixed_triu_mask", check_masked_softmax},
    {"npurotarymul", "input r1 r2 rotary_mode", check_rotary},

    // Look-ups
    {"embedding *embedding", "input weight padding_idx max_norm norm_type scale_grad_by_freq sparse",
     check_embedding, {}, kHasSettings},
    {"torch.embedding", "weight input padding_idx scale_grad_by_freq sparse", check_embedding},
    {"topk", "input k dim largest sorted", check_top_k},

    // Activations
    activation_row("relu", activation::kRelu),
    activation_row("relu6", activation::kRelu6),
    activation_row("hardtanh", activation::kHardTanh, "input min_val max_val inplace", kHasSettings),
    activation_row("leakyrelu", activation::kLeakyRelu, "input negative_slope inplace", kHasSettings),
    activation_row("sigmoid", activation::kSigmoid),
    activation_row("tanh", activation::kTanh),
    activation_row("silu siluactivation npusilu", activation::kSilu),
    activation_row("gelu geluactivation geluext npugelu", activation::kGelu, "input approximate"),
    activation_row("newgeluactivation fastgeluactivation accurategeluactivation gelutanh pytorchgelutanh",
                   activation::kTanhGelu),
    activation_row("quickgeluactivation fastgelu npufastgelu", activation::kQuickGelu),
    activation_row("hardsigmoid hsigmoid", activation::kHardSigmoid),
    activation_row("hardswish hswish", activation::kHardSwish),
    activation_row("mish mishactivation npumish", activation::kMish),
    {"npuswiglu swiglu siluandmul *siluandmul", "input dim", check_swiglu},

    // Casts
    {"to float half bfloat16 type typeas cast astype npudtypecast identity", "input *", unary([](X x) { return x; })},
    {"dropout", "input p training inplace", check_dropout},

    // Element-wise calls
    binary_row("add radd iadd addext", [](X x, X y) -> Values { return x + y; }),
    binary_row("sub isub subtract subext", [](X x, X y) -> Values { return x - y; }),
    binary_row("tensor.rsub", [](X x, X y) -> Values { return y - x; }),
    binary_row("mul rmul imul muls multiply", [](X x, X y) -> Values { return x * y; }),
    binary_row("div idiv divide truediv itruediv truedivide realdiv", [](X x, X y) -> Values { return x / y; }),
    binary_row("rtruediv rdiv", [](X x, X y) -> Values { return y / x; }),
    binary_row("pow", power_of),
    binary_row("rpow", [](X x, X y) { return power_of(y, x); }),
    binary_row("maximum", [](X x, X y) -> Values { return (x > y || x.isNaN()).select(x, y); }),
    binary_row("minimum", [](X x, X y) -> Values { return (x < y || x.isNaN()).select(x, y); }),
    unary_row("neg negative", [](X x) -> Values { return -x; }),
    unary_row("abs", [](X x) -> Values { return x.abs(); }),
    unary_row("square", [](X x) -> Values { return x.square(); }),
    unary_row("sqrt", [](X x) -> Values { return x.sqrt(); }),
    unary_row("rsqrt", [](X x) -> Values { return 1 / x.sqrt(); }),
    unary_row("reciprocal", [](X x) -> Values { return 1 / x; }),
    unary_row("exp", [](X x) -> Values { return x.exp(); }),
    unary_row("log", [](X x) -> Values { return x.log(); }),
    unary_row("sin", [](X x) -> Values { return x.sin(); }),
    unary_row("cos", [](X x) -> Values { return x.cos(); }),
    unary_row("round", [](X x) -> Values { return x.rint(); }),
    {"clamp clip", "input min max", check_clamp},
    {"where", "condition input other", check_where},
    {"tensor.where", "input condition other", check_where},
    {"maskedfill", "input mask value", check_masked_fill},

    // Reductions
    {"sum sumext reducesum", "input dim keepdim dtype", check_sum},
    {"mean meanext reducemean", "input dim keepdim dtype", check_mean},
    {"var", "input dim unbiased keepdim correction", check_variance},
    {"amax max", "input dim keepdim", check_maximum},
    {"amin min", "input dim keepdim", check_minimum},
  };
  // clang-format on
  return kRows;
}

using RowsByName = std::map<std::string_view, const Operator*>;

const RowsByName& rows_by_name() {
  static const RowsByName kByName = [] {
    RowsByName by_name;
    for (const Operator& row : operator_rows()) {
      for (const std::string_view name : split(row.names, ' ')) by_name.emplace(name, &row);
    }
    return by_name;
  }();
  return kByName;
}

const Operator* row_named(std::string_view name) {
  const auto found = rows_by_name().find(name);
  return found == rows_by_name().end() ? nullptr : found->second;
}

/// The formulas were tried on PyTorch's kernels, and only read from the documents of the others.
Trust trust_in(const Call& call, const Operator& row) {
  if (call.family == "NPU" || call.name == kAttentionCore) return Trust::kIfGoldenFits;
  // Some dumpers give a module's backward call the number of another forward call than its own.
  if (call.is_module() && !call.gradient_path.empty()) return Trust::kIfOthersFit;
  const bool is_pytorch = call.family == "Module" || call.family == "Functional" || call.family == "Tensor" ||
                          call.family == "Torch";
  return is_pytorch && !(call.hides_settings() && row.has_settings) ? Trust::kCertain : Trust::kIfOthersFit;
}

}  // namespace

std::optional<KnownOperator> find_operator(const Call& call) {
  // Only the capital D tells Hugging Face's linear layer from PyTorch's convolution.
  const std::string name = call.family == "Module" && call.name == "Conv1D"
                               ? std::string(kTransposedLinear)
                               : lower_case(replace_all(call.name, "_", ""));
  for (const std::string& key : {lower_case(call.family) + "." + name, name}) {
    if (const Operator* row = row_named(key))
      return KnownOperator{row, trust_in(call, *row), call.name == kAttentionCore};
  }
  if (!call.is_module()) return std::nullopt;
  for (auto row = rows_by_name().begin(); row->first.starts_with('*'); ++row) {
    if (name.ends_with(row->first.substr(1))) return KnownOperator{row->second, Trust::kIfOthersFit, true};
  }
  return std::nullopt;
}

}  // namespace ascendtool::replay
