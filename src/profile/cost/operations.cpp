#include "profile/cost/operations.h"

#include <algorithm>
#include <array>
#include <string>
#include <unordered_map>

#include "base/text/text.h"

namespace ascendtool::profile {
namespace {

struct OperationRow {
  Operation operation;
  std::string_view word;
  /// These are in lower case, without a namespace, underscores or a version.
  std::string_view types;
};

constexpr auto kOperations = std::to_array<OperationRow>({
    {Operation::kProduct, "mm",
     "mm addmm addmmactivation scaledmm intmm matmul gemm fullyconnection quantbatchmatmul "
     "weightquantbatchmatmul"},
    {Operation::kBatchProduct, "bmm", "bmm baddbmm batchmatmul"},
    {Operation::kNorm, "norm", "rmsnorm fusedrmsnorm layernorm nativelayernorm"},
    {Operation::kGroupNorm, "group_norm", "groupnorm nativegroupnorm"},
    {Operation::kForeach, "foreach", ""},
    {Operation::kForeachAdd, "foreach_add", ""},
    {Operation::kTransData, "transdata", "transdata"},
    {Operation::kFill, "fill", "fill zero zeroslike oneslike memset arange range atomicaddrclean"},
    {Operation::kCopy, "copy",
     "copy transpose tensormove asstrided viewcopy slice stridedslice broadcastto tile identity"},
    {Operation::kCast, "cast", "cast"},
    {Operation::kConcat, "concat", "cat concat"},
    {Operation::kIndex, "index", "index indexput indexputimpl"},
    {Operation::kSum, "sum", "sum reducesum"},
    {Operation::kMean, "mean", "mean reducemean"},
    {Operation::kMax, "max", "max amax reducemax argmaxwithvalue"},
    {Operation::kNll, "nll", "nllloss nlllossforward nlllossbackward nlllossgrad"},
    {Operation::kSoftmax, "softmax", "softmax"},
    {Operation::kSoftmaxGrad, "softmax_grad", "softmaxgrad softmaxbackwarddata"},
    {Operation::kLogSoftmax, "log_softmax", "logsoftmax"},
    {Operation::kLogSoftmaxGrad, "log_softmax_grad", "logsoftmaxgrad logsoftmaxbackwarddata"},
    {Operation::kAdd, "add", "add adds axpy biasadd addn"},
    {Operation::kSub, "sub", "sub subs rsub"},
    {Operation::kMul, "mul", "mul muls"},
    {Operation::kDiv, "div", "div divs realdiv reciprocal"},
    {Operation::kNeg, "neg", "neg"},
    {Operation::kPow, "pow", "pow pows power square"},
    {Operation::kSqrt, "sqrt", "sqrt rsqrt"},
    {Operation::kExp, "exp", "exp"},
    {Operation::kCos, "cos", "cos"},
    {Operation::kSin, "sin", "sin"},
    {Operation::kTanh, "tanh", "tanh erf"},
    {Operation::kSigmoid, "sigmoid", "sigmoid"},
    {Operation::kSilu, "silu", "silu swish"},
    {Operation::kGelu, "gelu", "gelu fastgelu"},
    {Operation::kActivationGrad, "activation_grad", "silubackward silugrad swishgrad gelubackward gelugrad"},
    {Operation::kMask, "mask",
     "maskedfill where select nativedropout nativedropoutbackward dropoutdomask maximum"},
    {Operation::kLerp, "lerp", "lerp"},
    {Operation::kAddcmul, "addcmul", "addcmul"},
    {Operation::kAddcdiv, "addcdiv", "addcdiv"},
    {Operation::kElementwise, "elementwise",
     "abs log log1p sign floor ceil round clamp clampmin clampmax clipbyvalue minimum relu relugrad relu6 "
     "leakyrelu thresholdbackward softplus elu mish hardswish hardsigmoid tanhbackward tanhgrad "
     "sigmoidbackward sigmoidgrad eq equal ne notequal lt less le lessequal gt greater ge greaterequal "
     "logicaland logicalor logicalnot bitwiseand bitwiseor bitwisenot"},
});

/// A type that the table lacks gets the operation of the first part that it contains.
constexpr auto kTypeParts = std::to_array<std::pair<std::string_view, Operation>>({
    // These kernels also wait for other ranks, so their time says nothing about their product.
    {"allreduce", Operation::kOther},
    {"allgather", Operation::kOther},
    {"reducescatter", Operation::kOther},
    {"alltoall", Operation::kOther},
    {"foreachadd", Operation::kForeachAdd},
    {"foreach", Operation::kForeach},
    {"adam", Operation::kFusedOptimiser},
    {"fusedsgd", Operation::kFusedOptimiser},
    {"applymomentum", Operation::kFusedOptimiser},
    {"attention", Operation::kAttention},
    {"flash", Operation::kAttention},
    {"groupedm", Operation::kGroupedProduct},
    {"convolution", Operation::kConvolution},
    {"conv2d", Operation::kConvolution},
    {"conv3d", Operation::kConvolution},
    {"matmul", Operation::kProduct},
    {"gemm", Operation::kProduct},
    {"nvjet", Operation::kProduct},
});

std::string plain_type(std::string_view type) {
  const std::size_t scope = type.rfind("::");
  std::string plain = lower_case(replace_all(type.substr(scope == type.npos ? 0 : scope + 2), "_", ""));
  // CANN marks a variant with constant inputs by a last D.
  if (type.ends_with('D') && !contains(type, "Conv")) plain.pop_back();
  if (plain.size() > 2 && plain[plain.size() - 2] == 'v' && is_digits(plain.substr(plain.size() - 1)))
    plain.resize(plain.size() - 2);
  return plain;
}

std::unordered_map<std::string_view, Operation> index_of_types() {
  std::unordered_map<std::string_view, Operation> index;
  for (const OperationRow& row : kOperations) {
    for (const std::string_view type : split(row.types, ' ')) index.emplace(type, row.operation);
  }
  index.erase("");
  return index;
}

}  // namespace

Operation operation_of_type(std::string_view type) {
  static const auto kIndex = index_of_types();
  const std::string plain = plain_type(type);
  if (const auto known = kIndex.find(plain); known != kIndex.end()) return known->second;
  const auto* const part =
      std::ranges::find_if(kTypeParts, [&](const auto& one) { return contains(plain, one.first); });
  return part == kTypeParts.end() ? Operation::kOther : part->second;
}

Operation operation_of_word(std::string_view word) {
  return kOperations.at(std::ranges::find(kOperations, word, &OperationRow::word) - kOperations.begin())
      .operation;
}

bool is_main_gpu_kernel(std::string_view name) {
  const std::string lower = lower_case(name);
  const auto has_any = [&](std::string_view parts) {
    return std::ranges::any_of(split(parts, ' '),
                               [&](std::string_view part) { return contains(lower, part); });
  };
  return has_any("gemm gemv nvjet cutlass xmma cijk convol conv2d fprop dgrad wgrad winograd flash fmha") &&
         !has_any(
             "splitkreduce convert_dq dot_do_o combine init_device_workspace offsets generatewinograd "
             "winogradforward winogradwgrad");
}

}  // namespace ascendtool::profile
