#include "fusion/facts.h"

#include <fmt/core.h>

#include <algorithm>

#include "fusion/operator_class.h"
#include "model/data_types.h"

namespace ascendtool::fusion {
namespace {

using model::InputKind;

std::string description_at(const model::TensorDescriptions& tensors, std::size_t index) {
  return index < tensors.size() ? model::describe(tensors[index]) : "";
}

/// GE has special operators for the inputs and outputs of a graph, while ONNX lists them.
void add_inputs_and_outputs(const model::Graph& root, ModelFacts& facts) {
  for (const model::NamedTensor& input : root.declared_inputs)
    facts.inputs.push_back({input.name, model::describe(input.description)});
  for (const model::NamedTensor& output : root.declared_outputs)
    facts.outputs.push_back({output.name, model::describe(output.description)});
  for (const model::Operator& op : root.operators) {
    if (op.type == "Data" || op.type == "AippData" || op.type == "RefData")
      facts.inputs.push_back({op.name, description_at(op.outputs, 0)});
    if (op.type != "NetOutput") continue;
    for (std::size_t i = 0; i < op.inputs.size(); ++i) {
      const auto& [kind, port] = op.inputs[i];
      if (kind == InputKind::kData)
        facts.outputs.push_back(
            {fmt::format("{}:{}", port.producer, port.output), description_at(op.input_descriptions, i)});
    }
  }
}

void count(const model::Operator& op, ModelFacts& facts) {
  ++facts.operators;
  ++facts.types[op.type];
  facts.edges += std::ranges::count(op.inputs, InputKind::kData, &model::Input::kind);
  facts.control_edges += std::ranges::count(op.inputs, InputKind::kControl, &model::Input::kind);
  facts.fused_operators += is_fused(op) ? 1 : 0;
  facts.is_compiled = facts.is_compiled || !kernel_name(op).empty();
}

}  // namespace

ModelFacts facts_of(const model::Model& model) {
  ModelFacts facts{.format = model.format,
                   .soc_version = model.soc_version,
                   .atc_version = model.atc_version,
                   .graphs = model.graphs.size(),
                   .is_compiled = model.format == model::FileFormat::kOm};
  for (const model::Graph& graph : model.graphs) {
    for (const model::Operator& op : graph.operators) count(op, facts);
  }
  if (!model.graphs.empty()) add_inputs_and_outputs(model.graphs.front(), facts);
  return facts;
}

}  // namespace ascendtool::fusion
