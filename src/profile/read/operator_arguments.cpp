#include "profile/read/operator_arguments.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text/text.h"
#include "profile/model/tensor_list.h"

namespace ascendtool::profile {
namespace {

/// Returns the value for one axis from a list such as "2,2". A list of one value stands for all axes.
std::int64_t value_for_axis(std::string_view list, std::size_t axis) {
  constexpr std::int64_t kLargest = 1 << 16;
  const std::vector<std::string_view> values = split(list, ',');
  return std::clamp<std::int64_t>(parse_integer(values[std::min(axis, values.size() - 1)]).value_or(0), 0,
                                  kLargest);
}

/// The arguments are the input, the weight, and then the lists for padding, stride and dilation.
std::string output_of_convolution(const std::string& shapes, const std::vector<std::string_view>& values) {
  const std::vector<KernelTensor> inputs = parse_tensors(shapes);
  const auto lists = std::ranges::find_if(values, [](std::string_view value) { return !value.empty(); });
  if (inputs.size() < 2 || values.end() - lists < 3) return "";
  const std::vector<std::int64_t>& input = inputs[0].sizes;
  const std::vector<std::int64_t>& weight = inputs[1].sizes;
  if (input.size() < 3 || input.size() != weight.size()) return "";
  std::vector<std::int64_t> output{input[0], weight[0]};
  for (std::size_t axis = 0; axis + 2 < input.size(); ++axis) {
    const std::int64_t padded = input[axis + 2] + 2 * value_for_axis(lists[0], axis);
    const std::int64_t stride = value_for_axis(lists[1], axis);
    const std::int64_t window = value_for_axis(lists[2], axis) * (weight[axis + 2] - 1) + 1;
    if (stride == 0) return "";
    output.push_back((padded - window) / stride + 1);
  }
  return fmt::format("{}", fmt::join(output, ","));
}

/// In PyTorch's attention operators, `is_causal` follows `dropout_p`, which is their first real number.
bool has_causal_flag(const std::vector<std::string_view>& values) {
  const auto dropout =
      std::ranges::find_if(values, [](std::string_view value) { return contains(value, "."); });
  return values.end() - dropout >= 2 && dropout[1] == "True";
}

}  // namespace

OperatorArguments read_operator_arguments(std::string_view name, const SliceArguments& arguments) {
  OperatorArguments read{tensor_list_of(arguments.json("Input Dims")),
                         tensor_list_of(arguments.json("Input type"))};
  const bool is_convolution = name == "aten::cudnn_convolution" || name == "aten::miopen_convolution";
  if (!is_convolution && !contains(name, "attention")) return read;
  const std::string list = tensor_list_of(arguments.json("Concrete Inputs"));
  const std::vector<std::string_view> values = split(list, ';');
  if (is_convolution) read.output_shapes = output_of_convolution(read.input_shapes, values);
  read.is_causal = !is_convolution && has_causal_flag(values);
  return read;
}

std::string tensor_list_of(std::string_view json) {
  std::string text;
  int depth = 0;
  for (const char c : json) {
    depth += c == '[' ? 1 : c == ']' ? -1 : 0;
    const bool is_in_word = c == ' ' && !text.empty() && text.back() >= 'A';
    if (c == ',') {
      text += depth == 1 ? ';' : ',';
    } else if (is_in_word || (c > '"' && c != '[' && c != ']')) {
      text += c;
    }
  }
  return text;
}

}  // namespace ascendtool::profile
