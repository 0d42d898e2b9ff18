#include "fusion/known_passes.h"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "base/text/sequence_pattern.h"
#include "base/text/text.h"

namespace ascendtool::fusion {
namespace {

constexpr bool kChain = true;
constexpr std::string_view kStatic = "static shapes only";

/// The passes come from Huawei's "Graph Fusion and UB Fusion Patterns" and from the names in real models. The
/// first pass that fits is used.
constexpr auto kPasses = std::to_array<KnownPass>({
    {"TbeConvSigmoidMulQuantFusionPass", "Conv2D|Conv AscendDequant? Sigmoid Mul AscendQuant"},
    {"TbeConv2dAddRelu6MulMulFusionPass",
     "Conv2D|Conv|DepthwiseConv2D AscendDequant? Add Relu6 Mul Mul AscendQuant?"},
    {"TbeConvDequantVaddReluQuantFusionPass",
     "Conv2D|Conv AscendDequant Add|Eltwise Relu|LeakyRelu|PRelu AscendQuant"},
    {"TbeConvDequantVaddReluFusionPass", "Conv2D|Conv AscendDequant Add|Eltwise Relu|LeakyRelu"},
    {"TbeConv2DAddMulQuantPass", "Conv2D|Conv AscendDequant Add AscendQuant",
     "not when the Add also feeds two MaxPoolV3"},
    {"TbeCommonRules0FusionPass", "Conv2D|Conv Relu|LeakyRelu|HardSwish|Exp|Add|Eltwise"},
    {"ConvClipByValueFusionPass", "Conv2D|Conv ClipByValue|Clip"},
    {"TbeConvFixPipeFusionPass", "Conv2D|Conv PRelu|Sigmoid", "seen on the Ascend 310B"},
    {"TbeConvDoubleInFusionPass", "Conv2D|Conv elementwise{2,2}", "", kChain},
    {"TbeDxElemwisePass", "Conv2DTransposeD|Conv2DBackpropInputD|Deconvolution|ConvTranspose Relu"},
    {"TbeDxFixpipeFusionPass",
     "Conv2DTransposeD|Conv2DBackpropInputD|Deconvolution|ConvTranspose PRelu|Add|Sigmoid",
     "seen on the Ascend 310B"},
    {"ATbeMatMulElemwiseFusionPass", "MatMul|MatMulV2|GEMM|Gemm elementwise", kStatic},
    {"TbeFullyconnectionElemwiseDequantFusionPass",
     "FullyConnection|MatMul|MatMulV2|Gemm AscendDequant? elementwise AscendQuant?"},
    {"TbeEltwiseFusionPass", "elementwise{2,6}", kStatic, kChain},
    {"TbeEltwiseQuantFusionPass", "elementwise{1,5} AscendQuant", kStatic},
    {"TbeReduceElemwiseFusionPass", "elementwise{0,5} reduce elementwise{0,5}", kStatic},
    {"AutomaticUbFusion", "elementwise{2,28}", "static shapes only in CANN 7 and 8.0"},
});

/// A part is an unfused operator, or one of the operators inside a fused one.
struct Part {
  std::string_view type;
  OperatorClass op_class;
};

struct PassStep : PatternStep {
  std::optional<OperatorClass> op_class = class_by_name(words.front());

  bool accepts(const Part& part) const {
    return part.op_class == op_class || std::ranges::count(words, part.type) > 0;
  }
};

std::vector<std::vector<PassStep>> parse_shapes() {
  std::vector<std::vector<PassStep>> shapes;
  for (const KnownPass& pass : kPasses) {
    shapes.emplace_back();
    for (PatternStep& step : parse_sequence_pattern(pass.shape)) shapes.back().push_back({std::move(step)});
  }
  return shapes;
}

using TypeBySpelling = std::unordered_map<std::string, std::string_view>;

TypeBySpelling types_in_lower_case() {
  TypeBySpelling types;
  for (const std::string_view type : known_types()) types.emplace(lower_case(type), type);
  return types;
}

/// Removes the longest operator type from the start of a kernel's name and returns it, such as AscendDequant
/// for `ascend_dequant_relu_`. Returns the empty string if the name starts with no type.
std::string_view take_type(std::string_view& kernel) {
  constexpr std::size_t kMaxWords = 5;
  static const TypeBySpelling kTypes = types_in_lower_case();
  std::string_view longest;
  std::string spelling;
  std::string_view rest = kernel;
  for (std::size_t words = 0; words < kMaxWords && contains(rest, "_"); ++words) {
    spelling += rest.substr(0, rest.find('_'));
    rest.remove_prefix(rest.find('_') + 1);
    if (const auto type = kTypes.find(spelling); type != kTypes.end()) {
      longest = type->second;
      kernel = rest;
    }
  }
  return longest;
}

/// The name of a fused kernel consists of `te_fused_op_`, its parts and a hash. Returns false if some of the
/// name is not recognised.
bool add_parts_of_kernel(std::string_view kernel, std::vector<Part>& parts) {
  constexpr std::string_view kPrefix = "te_fused_op_";
  if (!kernel.starts_with(kPrefix)) return false;
  kernel.remove_prefix(kPrefix.size());
  const std::size_t before = parts.size();
  for (std::string_view type = take_type(kernel); !type.empty(); type = take_type(kernel))
    parts.push_back({type, class_of_type(type)});
  const std::string_view hash = kernel.substr(0, kernel.find('_'));
  return parts.size() > before && hash.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

bool is_chain(const Dataflow& flow, const Positions& members) {
  for (std::size_t i = 1; i < members.size(); ++i) {
    for (const Edge& edge : flow.nodes[members[i]].incoming) {
      if (edge.is_data() && edge.producer != members[i - 1] &&
          std::ranges::binary_search(members, edge.producer))
        return false;
    }
  }
  return true;
}

}  // namespace

const KnownPass* known_pass_for(const Dataflow& flow, const Positions& members) {
  static const std::vector<std::vector<PassStep>> kShapes = parse_shapes();
  std::vector<Part> parts;
  for (const Position member : members) {
    const Node& node = flow.nodes[member];
    if (!node.is_fused) {
      parts.push_back({node.op->type, node.op_class});
    } else if (!add_parts_of_kernel(kernel_name(*node.op), parts)) {
      return nullptr;
    }
  }
  // We cannot tell how the parts of a fused operator are connected, so they do not count as a chain.
  const bool may_be_chain = parts.size() == members.size() && is_chain(flow, members);
  for (std::size_t i = 0; i < kPasses.size(); ++i) {
    if ((may_be_chain || !kPasses[i].needs_chain) && match_sequence<PassStep, Part>(kShapes[i], parts, true))
      return &kPasses[i];
  }
  return nullptr;
}

std::string_view limits_of_pass(std::string_view name) {
  const auto* const pass = std::ranges::find(kPasses, name, &KnownPass::name);
  return pass == kPasses.end() ? "" : pass->limits;
}

}  // namespace ascendtool::fusion
