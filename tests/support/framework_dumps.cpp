#include "support/framework_dumps.h"

#include <fmt/core.h>

#include <cmath>

#include "base/text/text.h"

namespace ascendtool::test {
namespace {

std::string python_number(double value) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value > 0 ? "Infinity" : "-Infinity";
  return fmt::format("{}", value);
}

std::string in_quotes(const std::string& text) {
  return '"' + replace_all(replace_all(text, "\\", "\\\\"), "\"", "\\\"") + '"';
}

std::string link_of(const Call& call) {
  const std::string parent = call.parent.empty() ? "null" : in_quotes(call.parent);
  return call.micro_step < 0 ? parent : fmt::format("[{}, {}]", parent, call.micro_step);
}

}  // namespace

std::string tensor_item(const TensorItem& tensor) {
  return fmt::format(
      R"({{"type": "torch.Tensor", "dtype": "{}", "shape": {}, "Max": {}, "Min": {}, "Mean": {}, "Norm": {}{}}})",
      tensor.dtype, tensor.shape, python_number(tensor.max), python_number(tensor.min),
      python_number(tensor.mean), python_number(tensor.norm), tensor.more.empty() ? "" : ", " + tensor.more);
}

std::string scaled(double scale, const std::string& dtype) {
  return tensor_item({scale, -scale, scale / 4, 2 * scale, dtype});
}

std::string scalar_item(const std::string& type, const std::string& value) {
  return fmt::format(R"({{"type": "{}", "value": {}}})", type, value);
}

std::string forward_entry(const std::string& inputs, const std::string& outputs, const std::string& weight) {
  return fmt::format(R"({{"input_args": [{}], "input_kwargs": {{}}, "output": [{}]{}}})", inputs, outputs,
                     weight.empty() ? "" : R"(, "parameters": {"weight": )" + weight + "}");
}

std::string backward_entry(const std::string& inputs, const std::string& outputs) {
  return fmt::format(R"({{"input": [{}], "output": [{}]}})", inputs, outputs);
}

std::string gradient_entry(const std::string& weight) { return R"({"weight": [)" + weight + "]}"; }

void write_framework_dump(const Scratch& scratch, const std::string& folder, const Calls& calls,
                          const DumpStyle& style) {
  std::vector<std::string> entries;
  std::vector<std::string> links;
  for (const Call& call : calls) {
    if (!call.entry.empty()) entries.push_back(in_quotes(call.name) + ": " + call.entry);
    if (!contains(call.name, ".parameters_grad"))
      links.push_back(in_quotes(call.name) + ": " + link_of(call));
  }
  scratch.write(folder + "/dump.json",
                fmt::format(R"({{"task": "{}", "level": "mix", "framework": "{}", "data": {{{}}}}})",
                            style.task, style.framework, join(entries, ",\n")));
  if (style.has_construct) scratch.write(folder + "/construct.json", "{" + join(links, ",\n") + "}");
}

}  // namespace ascendtool::test
