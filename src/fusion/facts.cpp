#include "fusion/facts.h"

#include <fmt/core.h>

#include <algorithm>

#include "fusion/operator_class.h"
#include "graph/data_types.h"

namespace ascendtool::fusion {
namespace {

using graph::InputKind;

std::string description_at(const graph::TensorDescriptions& tensors, std::size_t index) {
  return index < tensors.size() ? graph::describe(tensors[index]) : "";
}

/// GE has operators for them, and ONNX a list.
void add_ends(const graph::Graph& root, ModelFacts& facts) {
  for (const graph::NamedTensor& input : root.declared_inputs)
    facts.inputs.push_back({input.name, graph::describe(input.description)});
  for (const graph::NamedTensor& output : root.declared_outputs)
    facts.outputs.push_back({output.name, graph::describe(output.description)});
  for (const graph::Operator& op : root.operators) {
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

void count(const graph::Operator& op, ModelFacts& facts) {
  ++facts.operators;
  ++facts.types[op.type];
  facts.edges += std::ranges::count(op.inputs, InputKind::kData, &graph::Input::kind);
  facts.control_edges += std::ranges::count(op.inputs, InputKind::kControl, &graph::Input::kind);
  facts.fused_operators += is_fused(op) ? 1 : 0;
  facts.is_compiled = facts.is_compiled || !kernel_name(op).empty();
}

}  // namespace

ModelFacts facts_of(const graph::Model& model) {
  ModelFacts facts{.format = model.format,
                   .soc_version = model.soc_version,
                   .atc_version = model.atc_version,
                   .graphs = model.graphs.size(),
                   .is_compiled = model.format == graph::FileFormat::kOm};
  for (const graph::Graph& graph : model.graphs) {
    for (const graph::Operator& op : graph.operators) count(op, facts);
  }
  if (!model.graphs.empty()) add_ends(model.graphs.front(), facts);
  return facts;
}

}  // namespace ascendtool::fusion
