#include "profile/scan/known_chains.h"

#include <algorithm>
#include <array>

namespace ascendtool::profile {
namespace {

constexpr std::string_view kCompileOnGpu = "Put this code in a function under torch.compile.";

constexpr auto kFamilies = std::to_array<ChainFamily>({
    {"rms_norm", "RMSNorm", "Call torch_npu.npu_rms_norm(x, weight, epsilon).",
     "Call torch.nn.functional.rms_norm."},
    {"layer_norm", "LayerNorm", "Call torch.nn.functional.layer_norm.",
     "Call torch.nn.functional.layer_norm."},
    {"add_norm", "The residual add with the norm after it",
     "Call torch_npu.npu_add_rms_norm, or torch_npu.npu_add_layer_norm.", kCompileOnGpu},
    {"norm_silu", "GroupNorm with SiLU", "Call torch_npu.npu_group_norm_silu.", kCompileOnGpu},
    {"rotary", "The rotary embedding", "Call torch_npu.npu_rotary_mul(x, cos, sin).", kCompileOnGpu},
    {kTablesFamily, "The rotary tables", "Compute cos and sin once, keep them, and pass them to every layer.",
     "Compute cos and sin once, keep them, and pass them to every layer."},
    {"swiglu", "SwiGLU",
     "Join the gate and up projections into one, and call torch_npu.npu_swiglu on its result.",
     kCompileOnGpu},
    {"geglu", "GeGLU",
     "Join the gate and up projections into one, and call torch_npu.npu_geglu on its result.", kCompileOnGpu},
    {"gelu", "GELU", "Call torch.nn.functional.gelu, or torch_npu.npu_fast_gelu.",
     "Call torch.nn.functional.gelu."},
    {"attention", "Attention",
     "Call torch_npu.npu_fusion_attention, or torch_npu.npu_fused_infer_attention_score for inference. In "
     "Transformers, set attn_implementation=\"sdpa\".",
     "Call torch.nn.functional.scaled_dot_product_attention. In Transformers, set "
     "attn_implementation=\"sdpa\"."},
    {kLossFamily, "The cross-entropy loss",
     "Call torch_npu.npu_cross_entropy_loss on the logits, without a cast to float32 first.",
     "Use a fused cross-entropy, or put the cast and the loss in a function under torch.compile."},
    {kOptimiserFamily, "The optimiser",
     "Use a fused one, such as torch_npu.optim.NpuFusedAdamW or torch_npu.optim.NpuFusedSGD.",
     "Pass fused=True to the optimiser."},
    {kUnnamedFamily, "The chain",
     "Compile this code with torch.compile and torch_npu's backend, or write it as one Ascend C or Triton "
     "kernel.",
     kCompileOnGpu},
    {kCastFamily, "Casts between data types",
     "Keep these tensors in one type: remove .float() and .to(), and keep the weights in the type that the "
     "products use.",
     "Keep these tensors in one type: remove .float() and .to(), and keep the weights in the type that the "
     "products use."},
    {kCopyFamily, "Copies that only rearrange tensors",
     "Make these tensors in the layout that the next operator takes, so that it needs no slice, transpose or "
     ".contiguous(). torch_npu.npu_confusion_transpose joins a transpose and a reshape.",
     "Make these tensors in the layout that the next operator takes, so that it needs no slice, transpose or "
     ".contiguous()."},
    {kTransDataFamily, "Changes of format (TransData)",
     "Convert constant weights once with torch_npu.npu_format_cast. For a convolution, try both values of "
     "torch.npu.config.allow_internal_format.",
     ""},
});

constexpr bool kBackward = true;

constexpr auto kChains = std::to_array<KnownChain>({
    {"attention", "bmm mul|div|add|cast|mask{0,8} softmax cast|mul|mask{0,4} bmm", 0, false,
     FusedCost::kProducts},
    {"attention", "bmm mul|div|add|cast|mask{0,8} max sub exp sum div cast|mul|mask{0,4} bmm", 0, false,
     FusedCost::kProducts},
    {"attention", "bmm{1,2} cast|mul|mask{0,4} softmax_grad{1,2} cast|mul|div|mask{0,6} bmm{1,2}", 0,
     kBackward, FusedCost::kProducts},
    {kLossFamily,
     "mm cast|concat|mul|div|tanh{0,6} log_softmax any{0,4} nll any{0,60} log_softmax_grad cast{0,2}", 4},
    {kLossFamily, "cast{0,2} log_softmax nll", 2},
    {kLossFamily, "nll log_softmax_grad cast{0,2}", 2, kBackward},
    {kLossFamily, "mm cast? max any{1,40} exp any{0,4} sum any{1,200}", 4},
    {"layer_norm", "cast? mean sub pow|mul mean add sqrt{1,2} sub? div|mul{1,2} cast? mul? add? cast?", 2},
    {"rms_norm", "cast? pow|mul mean|sum div|mul? add sqrt cast{0,2} div|mul{1,2} cast{0,3} mul? cast?", 2},
    {"rms_norm", "mul{0,2} sum? cast{0,2} mul{1,2} sum pow mul{1,2} div pow? mul{1,2} add{0,2} cast?", 3,
     kBackward},
    {kTablesFamily, "cos mul? cast? sin mul? cast{0,2}", 0, false, FusedCost::kOnce},
    {"rotary", "mul? neg concat cast? mul{1,2} add cast?", 2},
    {"rotary", "mul neg add mul add", 2, kBackward},
    {"swiglu", "silu mm{0,2} mul", 3},
    {"swiglu", "sigmoid mul mm{0,2} mul", 3},
    {"swiglu", "mul{2,2} mm{0,4} activation_grad", 5, kBackward},
    {"geglu", "gelu mm{0,2} mul", 3},
    {"gelu", "mul? pow mul add mul tanh add mul{1,2}", 2},
    {"gelu", "mul? div|mul tanh add mul{1,2}", 2},
    {kOptimiserFamily, "mul|add|lerp|cast{1,5} addcmul sqrt|div|mul|add|mask|cast{1,6} addcdiv", 7},
    {kOptimiserFamily, "foreach|foreach_add{1,4096} foreach foreach_add{1,4096}", 0.4, false,
     FusedCost::kShare},
    {"add_norm", "add norm", 4},
    {"norm_silu", "group_norm{1,3} silu", 3},
});

}  // namespace

std::span<const KnownChain> known_chains() { return kChains; }

const ChainFamily& chain_family(std::string_view word) {
  return kFamilies.at(std::ranges::find(kFamilies, word, &ChainFamily::word) - kFamilies.begin());
}

}  // namespace ascendtool::profile
