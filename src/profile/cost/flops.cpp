#include "profile/cost/flops.h"

#include <algorithm>
#include <cmath>

#include "base/text/text.h"

namespace ascendtool::profile {
namespace {

using Sizes = std::vector<std::int64_t>;

const KernelTensor& tensor_at(const std::vector<KernelTensor>& tensors, std::size_t place) {
  static const KernelTensor kAbsent;
  return place < tensors.size() ? tensors[place] : kAbsent;
}

/// Returns how many matrices the operand holds. In the format NZ, one matrix has four sizes.
double batch_of(const KernelTensor& operand) {
  const std::size_t matrix_sizes = contains(operand.format, "NZ") ? 4 : 2;
  double batch = 1;
  for (std::size_t i = 0; i + matrix_sizes < operand.sizes.size(); ++i)
    batch *= static_cast<double>(operand.sizes[i]);
  return batch;
}

/// The table does not say which operand is transposed, but the three tensors of one product have M K, K N
/// and M N elements in any case.
double product_flops(Operation operation, const KernelTensors& tensors) {
  const std::span<const KernelTensor> operands = operands_of(tensors);
  if (operands.empty()) return 0;
  const double output =
      tensors.is_on_gpu ? gpu_product_output_elements(tensors) : tensor_at(tensors.outputs, 0).elements();
  if (operation == Operation::kGroupedProduct && batch_of(operands[1]) == 1) return 0;
  if (operation == Operation::kGroupedProduct || tensors.is_on_gpu)
    return 2 * output * static_cast<double>(operands[0].sizes.back());
  const double left = batch_of(operands[0]);
  const double right = batch_of(operands[1]);
  const double batch = std::max(left, right);
  return 2 * batch *
         std::sqrt(operands[0].elements() / left * operands[1].elements() / right * output / batch);
}

/// Returns the elements of one channel of all samples. NC1HWC0 has the channels in two of its sizes.
double positions_of(const KernelTensor& image, std::string_view format) {
  if (image.sizes.size() < 3) return 0;
  const Sizes& sizes = image.sizes;
  if (format.ends_with("HWC")) return image.elements() / static_cast<double>(sizes.back());
  if (!contains(format, "C0")) return image.elements() / static_cast<double>(sizes[1]);
  return image.elements() / static_cast<double>(sizes[format.starts_with("NDC1") ? 2 : 1] * sizes.back());
}

/// Each weight is used once for each position of the output, in both directions.
double convolution_flops(std::string_view type, const KernelTensors& tensors) {
  const auto input = [&](std::size_t place) -> const KernelTensor& {
    return tensor_at(tensors.inputs, place);
  };
  const KernelTensor& output = tensor_at(tensors.outputs, 0);
  if (type == "aten::convolution_backward") return 2 * positions_of(input(0), "") * input(2).elements();
  if (contains(type, "BackpropFilter"))
    return 2 * positions_of(input(2), input(2).format) * output.elements();
  if (contains(type, "BackpropInput"))
    return 2 * positions_of(input(2), input(2).format) * input(1).elements();
  if (contains(type, "Transpose") || contains(type, "Deconv")) return 0;
  return 2 * positions_of(output, input(0).format) * input(1).elements();
}

/// FlashAttentionScore has many layouts, but the statistics of its softmax are always B,N,S,8.
double keys_of_npu_attention(const KernelTensors& tensors) {
  const Sizes& query = tensor_at(tensors.inputs, 0).sizes;
  const Sizes& key = tensor_at(tensors.inputs, 1).sizes;
  if (query.size() != key.size()) return 0;
  for (const auto* const side : {&tensors.outputs, &tensors.inputs}) {
    for (const KernelTensor& tensor : *side) {
      if (tensor.sizes.size() != 4 || tensor.sizes.back() != 8) continue;
      // There may be as many heads as queries, but a key has at most that many heads.
      std::int64_t keys = 0;
      for (std::size_t axis = 0; axis + 1 < query.size(); ++axis)
        keys = std::max(keys, query[axis] == tensor.sizes[2] ? key[axis] : 0);
      if (keys > 0) return static_cast<double>(keys);
    }
  }
  return 0;
}

/// CANN takes a causal mask in a compressed form of this size, whatever the length of the sequence is.
bool has_compressed_mask(const KernelTensors& tensors) {
  return std::ranges::any_of(tensors.inputs,
                             [](const KernelTensor& tensor) { return tensor.sizes == Sizes{2048, 2048}; });
}

double attention_flops(std::string_view type, const KernelTensors& tensors, bool is_causal) {
  const bool is_backward = contains(type, "backward") || contains(type, "Grad");
  // A backward operator on a GPU starts with the gradient, which has the shape of the query.
  const KernelTensor& key = tensor_at(tensors.inputs, is_backward ? 2 : 1);
  double keys = 0;
  if (!tensors.is_on_gpu) {
    keys = keys_of_npu_attention(tensors);
  } else if (key.sizes.size() == 4) {
    keys = static_cast<double>(key.sizes[contains(type, "cudnn") || contains(type, "scaled_dot") ? 2 : 1]);
  }
  // The forward pass has two products, and the backward pass five.
  const double flops = (is_backward ? 10 : 4) * tensor_at(tensors.inputs, 0).elements() * keys;
  return is_causal || has_compressed_mask(tensors) ? flops / 2 : flops;
}

}  // namespace

std::span<const KernelTensor> operands_of(const KernelTensors& tensors) {
  const auto is_matrix = [&](std::size_t place) {
    return tensor_at(tensors.inputs, place).sizes.size() >= 2;
  };
  const auto fits = [&](std::size_t first) {
    if (!is_matrix(first) || !is_matrix(first + 1)) return false;
    const Sizes& right = tensors.inputs[first + 1].sizes;
    return !tensors.is_on_gpu || tensors.inputs[first].sizes.back() == right[right.size() - 2];
  };
  // PyTorch's addmm and baddbmm have their bias first.
  const std::size_t first = tensors.is_on_gpu && fits(1) && !is_matrix(3) ? 1 : 0;
  return fits(first) ? std::span(tensors.inputs).subspan(first, 2) : std::span<const KernelTensor>();
}

double gpu_product_output_elements(const KernelTensors& tensors) {
  const std::span<const KernelTensor> operands = operands_of(tensors);
  if (operands.empty()) return 0;
  return operands[0].elements() / static_cast<double>(operands[0].sizes.back()) *
         static_cast<double>(operands[1].sizes.back());
}

double flops_of(Operation operation, std::string_view type, const KernelTensors& tensors, bool is_causal) {
  if (is_product(operation)) return product_flops(operation, tensors);
  if (operation == Operation::kConvolution) return convolution_flops(type, tensors);
  return operation == Operation::kAttention ? attention_flops(type, tensors, is_causal) : 0;
}

}  // namespace ascendtool::profile
