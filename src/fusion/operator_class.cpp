#include "fusion/operator_class.h"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "base/text/text.h"

namespace ascendtool::fusion {
namespace {

constexpr std::string_view kPatternKey = "_pattern";
constexpr std::string_view kKernelKey = "_kernelname";
constexpr std::string_view kIsFusedKey = "_is_fusion_op";
constexpr std::string_view kIsCompiledFusedKey = "_is_compiled_fusion_op";
constexpr std::string_view kScopeKey = "fusion_scope";
constexpr std::string_view kUbPassKey = "pass_name_ub";
constexpr std::string_view kPassKey = "pass_name";
constexpr std::string_view kOriginsKey = "_datadump_original_op_names";
constexpr std::string_view kLibraryKey = "_ge_attr_op_kernel_lib_name";
constexpr std::string_view kEngineKey = "imply_type";
constexpr std::string_view kNoTaskKey = "_no_task";
constexpr std::array kKeys{kOriginsKey, kPatternKey, kKernelKey,  kIsFusedKey, kIsCompiledFusedKey, kScopeKey,
                           kUbPassKey,  kPassKey,    kLibraryKey, kEngineKey,  kNoTaskKey};
constexpr std::int64_t kAiCpuEngine = 3;

struct ClassRow {
  OperatorClass value;
  std::string_view name;
  std::string_view patterns;  ///< values of GE's `_pattern` attribute
  std::string_view types;     ///< operator types of both GE and ONNX
};

constexpr auto kClasses = std::to_array<ClassRow>({
    {OperatorClass::kCube, "cube",
     "Convolution DepthwiseConvolution Conv3d Conv2d_backprop_input Conv3d_backprop_input Matmul BatchMatmul "
     "GEMM",
     "Conv2D Conv2DCompress QuantConv2D DepthwiseConv2D Conv3D Conv2DTranspose Conv2DTransposeD "
     "Conv3DTranspose Conv3DTransposeD Deconvolution Conv2DBackpropInput Conv2DBackpropInputD "
     "Conv3DBackpropInput Conv3DBackpropInputD MatMul MatMulV2 MatMulV3 BatchMatMul BatchMatMulV2 "
     "BatchMatMulV3 GEMM FullyConnection FullyConnectionCompress Conv ConvTranspose ConvInteger Gemm "
     "MatMulInteger"},
    {OperatorClass::kElementwise, "elementwise", "ElemWise Broadcast Broadcast_Nz",
     "Abs Cast Ceil Clip ClipByValue Cos Elu Erf Exp FastGelu Floor Gelu HardSigmoid HardSwish LeakyRelu Log "
     "LogicalNot Mish Neg Not Power Reciprocal Relu Relu6 Relu6D Round Rsqrt Selu Sigmoid Sign Sin Softplus "
     "Softsign Sqrt Square Swish Tanh Adds Muls AutomaticBufferFusionOp "
     // These can broadcast.
     "Add AddN AddV2 And BatchNormalization BiasAdd BNInference BNInferenceD Div Eltwise Equal FastGeluGrad "
     "FloorDiv GeluGrad Greater GreaterEqual GreaterOrEqual LeakyReluGrad Less LessEqual LessOrEqual "
     "LogicalAnd LogicalOr Max Maximum Min Minimum Mul NotEqual Or Pow PRelu RealDiv ReluGrad Scale Select "
     "SelectV2 SquaredDifference Sub Sum Where"},
    {OperatorClass::kQuant, "quant", "quant dequant requant anti_quant dequant_s16 requant_s16",
     "AscendQuant AscendDequant AscendRequant AscendAntiQuant AscendDequantS16 AscendRequantS16 "
     "QuantizeLinear DequantizeLinear"},
    {OperatorClass::kReduce, "reduce", "CommReduce",
     "ReduceSum ReduceSumD ReduceMean ReduceMeanD ReduceMax ReduceMaxD ReduceMin ReduceMinD ReduceProd "
     "ReduceProdD"},
    {OperatorClass::kPool, "pool", "",
     "Pooling MaxPool MaxPoolV3 AvgPool AvgPoolV2 AveragePool GlobalAveragePool GlobalMaxPool"},
    {OperatorClass::kMovement, "movement", "",
     "TransData Transpose TransposeD ConfusionTransposeD Reshape Flatten Squeeze Unsqueeze Concat ConcatD "
     "ConcatV2 ConcatV2D Split SplitD SplitVD Slice SliceD StridedSliceD Pad PadD PadV3 Gather GatherV2 "
     "GatherV2D Tile TileD Resize ResizeBilinearV2 ResizeBilinearV2D ResizeNearestNeighborV2 "
     "ResizeNearestNeighborV2D"},
    {OperatorClass::kOther, "other", "", ""},
});

constexpr auto kConstantTypes =
    std::to_array<std::string_view>({"Const", "Constant", "FileConstant", "Shape"});
constexpr auto kBoundaryTypes = std::to_array<std::string_view>(
    {"Data", "AippData", "RefData", "Variable", "NetOutput", "PlaceHolder", "End"});

// A fused operator has no pattern and may even have the type TransData, so we classify it by its kernel's
// name.
constexpr auto kClosedKernelParts = std::to_array<std::string_view>({"reduce", "pool"});
constexpr auto kCubeKernelParts = std::to_array<std::string_view>(
    {"conv2d", "conv3d", "deconvolution", "mat_mul", "matmul", "fully_connection", "gemm"});

using ClassByWord = std::unordered_map<std::string_view, OperatorClass>;

ClassByWord index_of(std::string_view ClassRow::* column) {
  ClassByWord index;
  for (const ClassRow& row : kClasses) {
    for (const std::string_view word : split(row.*column, ' ')) index.emplace(word, row.value);
  }
  index.erase("");
  return index;
}

OperatorClass look_up(const ClassByWord& index, std::string_view word) {
  const auto found = index.find(word);
  return found == index.end() ? OperatorClass::kOther : found->second;
}

OperatorClass class_of_pattern(std::string_view pattern) {
  static const ClassByWord kIndex = index_of(&ClassRow::patterns);
  return look_up(kIndex, pattern);
}

bool is_set(const model::Operator& op, std::string_view key) {
  return op.attributes.number(key).value_or(0) != 0;
}
bool has_fusion_scope(const model::Operator& op) { return op.attributes.number(kScopeKey).value_or(-1) >= 0; }

bool is_excluded(const model::Operator& op) {
  const bool is_about_to_merge = !op.attributes.text(kPatternKey).empty() && has_fusion_scope(op);
  return is_on_ai_cpu(op) || is_set(op, kNoTaskKey) || is_about_to_merge ||
         std::ranges::count(kBoundaryTypes, op.type) > 0;
}

OperatorClass classify_fused(const model::Operator& op) {
  const auto is_part = [&](std::string_view part) { return contains(kernel_name(op), part); };
  if (std::ranges::any_of(kClosedKernelParts, is_part)) return OperatorClass::kOther;
  return std::ranges::any_of(kCubeKernelParts, is_part) ? OperatorClass::kCube : class_of_type(op.type);
}

}  // namespace

std::vector<std::string> class_names() {
  std::vector<std::string> names;
  names.reserve(kClasses.size());
  for (const ClassRow& row : kClasses) names.emplace_back(row.name);
  return names;
}

std::optional<OperatorClass> class_by_name(std::string_view name) {
  const auto* const row = std::ranges::find(kClasses, name, &ClassRow::name);
  return row == kClasses.end() ? std::nullopt : std::optional(row->value);
}

OperatorClass class_of_type(std::string_view type) {
  static const ClassByWord kIndex = index_of(&ClassRow::types);
  return look_up(kIndex, type);
}

std::vector<std::string_view> known_types() {
  std::vector<std::string_view> types;
  for (const auto& [type, its_class] : index_of(&ClassRow::types)) types.push_back(type);
  std::ranges::sort(types);
  return types;
}

model::AttributeKeys attribute_keys() { return kKeys; }
model::AttributeKeys essential_attribute_keys() { return std::span(kKeys).subspan(1); }

bool is_fused(const model::Operator& op) {
  return kernel_name(op).starts_with("te_fused_op") || is_set(op, kIsFusedKey) ||
         is_set(op, kIsCompiledFusedKey) || has_fusion_scope(op);
}

bool is_on_ai_cpu(const model::Operator& op) {
  return op.attributes.text(kLibraryKey).starts_with("aicpu") ||
         op.attributes.number(kEngineKey) == kAiCpuEngine;
}

bool is_constant(const model::Operator& op, bool has_only_constant_inputs) {
  return std::ranges::count(kConstantTypes, op.type) > 0 ||
         (has_only_constant_inputs && !is_on_ai_cpu(op) && !contains(op.type, "Random"));
}

OperatorClass classify(const model::Operator& op, const ClassOverrides& overrides) {
  if (is_excluded(op)) return OperatorClass::kExcluded;
  if (const auto given = overrides.find(op.type); given != overrides.end()) return given->second;
  if (is_fused(op)) return classify_fused(op);
  const OperatorClass by_type = class_of_type(op.type);
  const std::string_view pattern = op.attributes.text(kPatternKey);
  const bool type_decides =
      pattern.empty() || by_type == OperatorClass::kPool || by_type == OperatorClass::kMovement;
  return type_decides ? by_type : class_of_pattern(pattern);
}

std::string_view kernel_name(const model::Operator& op) { return op.attributes.text(kKernelKey); }

std::vector<std::string_view> failed_passes(const model::Operator& op) {
  std::vector<std::string_view> passes;
  for (const std::string_view key : {kUbPassKey, kPassKey}) {
    // A list is ignored, because it also has graph passes, which are unrelated to the Unified Buffer.
    const std::string_view name = op.attributes.text(key);
    if (!name.empty() && !op.attributes.find(key)->is_list && !is_fused(op)) passes.push_back(name);
  }
  return passes;
}

std::span<const std::string> original_names(const model::Operator& op) {
  const model::Attribute* const origins = op.attributes.find(kOriginsKey);
  return origins == nullptr ? std::span<const std::string>() : origins->texts;
}

}  // namespace ascendtool::fusion
