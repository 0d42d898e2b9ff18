#include "accuracy/mapping/operators/quantisation.h"

#include <algorithm>
#include <array>

#include "base/text/text.h"

namespace ascendtool::mapping {
namespace {

constexpr std::string_view kQuantiserType = "AscendQuant";
constexpr std::string_view kDequantiserType = "AscendDequant";

// AMCT names the layers that it adds in these ways, depending on the framework.
constexpr auto kQuantiserMarks = std::to_array<std::string_view>(
    {"_quant_layer", "/AscendQuant", "/AscendWeightQuant", ".quant", ".weight_quant"});
constexpr auto kDequantiserMarks = std::to_array<std::string_view>(
    {"_dequant_layer", "_anti_quant_layer", "/AscendDequant", "/AntiQuant", ".dequant", ".anti_quant"});
constexpr auto kDequantiserEndings =
    std::to_array<std::string_view>({"_dequant_layer", "AscendDequant", "_dequant"});

bool is_marked(const Operator& op, std::span<const std::string_view> marks) {
  const auto has_mark = [&](const std::string& name) {
    return std::ranges::any_of(marks, [&](std::string_view mark) { return contains(name, mark); });
  };
  return has_mark(op.name) || std::ranges::any_of(op.origins, has_mark);
}

}  // namespace

void mark_filtered(std::span<Operator> operators, std::span<const std::size_t> execution_order) {
  std::vector<std::vector<bool>> quantised(operators.size());  // by operator and output
  const auto is_quantised = [&](const Input& input) {
    if (!input.producer || input.output >= std::ssize(quantised[*input.producer])) return false;
    return static_cast<bool>(quantised[*input.producer][static_cast<std::size_t>(input.output)]);
  };
  for (const std::size_t position : execution_order) {
    Operator& op = operators[position];
    const bool fed = std::ranges::any_of(op.inputs, is_quantised);
    for (const Output& output : op.outputs) {
      const bool stays = fed && !(output.data_type == "DT_FLOAT16" && is_marked(op, kDequantiserMarks));
      quantised[position].push_back(stays ||
                                    (output.data_type == "DT_INT8" && is_marked(op, kQuantiserMarks)));
      op.filtered = op.filtered || stays;
    }
  }
}

bool has_quantised_inputs(const Operator& op) {
  return op.type == kDequantiserType ||
         std::ranges::any_of(kDequantiserEndings,
                             [&](std::string_view ending) { return op.name.ends_with(ending); });
}

bool has_quantised_outputs(const Operator& op) { return op.type == kQuantiserType; }

bool is_quantisation_type(std::string_view type) {
  return type == kQuantiserType || type == kDequantiserType;
}

}  // namespace ascendtool::mapping
