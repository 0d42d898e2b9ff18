#include "profile/cost/kernel_group.h"

#include <algorithm>
#include <cmath>

#include "base/text/text.h"
#include "profile/cost/flops.h"
#include "profile/model/roles.h"
#include "profile/model/tables.h"

namespace ascendtool::profile {
namespace {

Operation operation_of(const KernelForm& form) {
  if (form.core == "AI_CPU") return Operation::kAiCpu;
  if (is_expert_exchange(form.name) || is_expert_exchange(form.type)) return Operation::kExchange;
  const Operation operation = operation_of_type(short_type_of(form));
  if (!form.is_on_gpu()) return operation;
  if (is_matrix_work(operation) && !is_main_gpu_kernel(form.name)) return Operation::kOther;
  const std::vector<std::string_view> types = split(form.input_types, ';');
  return operation == Operation::kCopy && types.size() > 1 && types[0] != types[1] ? Operation::kCast
                                                                                   : operation;
}

void describe_largest(const KernelTensors& tensors, KernelCost& cost) {
  for (const auto* const side : {&tensors.inputs, &tensors.outputs}) {
    for (const KernelTensor& tensor : *side) {
      cost.bytes += tensor.bytes();
      cost.elements = std::max(cost.elements, tensor.elements());
    }
  }
  for (const auto* const side : {&tensors.inputs, &tensors.outputs}) {
    for (const KernelTensor& tensor : *side) {
      if (tensor.elements() < cost.elements || tensor.bytes() == 0) continue;
      cost.large_inputs += side == &tensors.inputs ? 1 : 0;
      if (cost.element_bytes == 0 || tensor.element_bytes < cost.element_bytes)
        cost.element_bytes = tensor.element_bytes;
    }
  }
}

/// A GPU's trace lists only the inputs. The first input of a copy or a fill is its output.
double bytes_of_gpu_output(const KernelTensors& tensors, const KernelCost& cost) {
  if (is_product(cost.operation)) return gpu_product_output_elements(tensors) * cost.element_bytes;
  if (!tensors.outputs.empty()) return tensors.outputs.front().elements() * cost.element_bytes;
  const bool keeps_size = is_elementwise(cost.operation) || cost.operation == Operation::kNorm;
  return keeps_size ? cost.elements * cost.element_bytes : 0;
}

void describe_operands(const KernelTensors& tensors, KernelCost& cost) {
  constexpr std::int64_t kTileSize = 16;
  cost.element_bytes = 0;
  for (const KernelTensor& operand : operands_of(tensors)) {
    if (operand.sizes.size() < 2) continue;
    for (const std::int64_t size : std::span(operand.sizes).last(2)) {
      if (size > kTileSize && size % kTileSize != 0)
        cost.unaligned_size = std::max(cost.unaligned_size, size);
    }
    cost.element_bytes = std::max(cost.element_bytes, operand.element_bytes);
  }
}

}  // namespace

KernelCost cost_of(const KernelForm& form) {
  const KernelTensors tensors{parse_tensors(form.input_shapes, form.input_types, form.input_formats),
                              parse_tensors(form.output_shapes, form.output_types), form.is_on_gpu()};
  KernelCost cost{operation_of(form)};
  describe_largest(tensors, cost);
  if (is_product(cost.operation)) describe_operands(tensors, cost);
  cost.flops = flops_of(cost.operation, form.type, tensors, form.is_causal);
  if (form.is_on_gpu()) cost.bytes += bytes_of_gpu_output(tensors, cost);
  // These kernels touch only a part of their inputs, or have inputs that belong to a whole operator.
  const bool is_partial =
      cost.operation == Operation::kIndex || cost.operation == Operation::kNll ||
      (cost.operation == Operation::kOther && (form.is_on_gpu() || contains(form.type, "Gather")));
  if (is_partial) cost.bytes = 0;
  return cost;
}

std::string_view short_type_of(const KernelForm& form) {
  const std::string_view in_name = type_of_npu_kernel(form.type);
  return in_name == kMissingName ? form.type : in_name;
}

std::string short_shapes_of(const KernelForm& form) {
  constexpr std::size_t kShapesShown = 3;
  std::vector<std::string> shapes;
  for (const std::string_view shape : split(form.input_shapes, ';')) {
    if (!shape.empty() && shapes.size() < kShapesShown) shapes.emplace_back(shape);
  }
  return join(shapes, ";");
}

std::string label_of(const KernelForm& form) {
  const std::string shapes = short_shapes_of(form);
  return shapes.empty() ? form.type : std::string(short_type_of(form)) + " of " + shapes;
}

}  // namespace ascendtool::profile
