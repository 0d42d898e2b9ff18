#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "fusion/operator_class.h"
#include "model/model.h"

namespace ascendtool::fusion {

/// An operator's place in the order that takes, of those whose predecessors are all taken, the earliest in
/// the file.
using Position = std::uint32_t;
using Positions = std::vector<Position>;

struct Edge {
  Position producer = 0;
  Position consumer = 0;
  std::int64_t output = 0;  ///< of the producer; negative for a control edge
  std::uint32_t input = 0;  ///< of the consumer
  /// Leaves a TensorFlow loop's NextIteration, and so has no part in the order or in any cycle.
  bool repeats_loop = false;

  bool is_data() const { return output >= 0; }
};

struct Node {
  const model::Operator* op = nullptr;
  OperatorClass op_class = OperatorClass::kOther;
  bool is_fused = false;
  bool is_constant = false;
  bool is_on_ai_cpu = false;
  std::uint32_t data_input_count = 0;  ///< with weights and the graph's inputs, which ONNX has no edges for
  std::uint32_t weight_count = 0;
  std::span<const Edge> incoming;           ///< by input
  std::span<const Edge> outgoing;           ///< by output, and then by consumer
  std::vector<std::int64_t> graph_outputs;  ///< those of its outputs that the graph lists, ascending

  /// Null if the file does not describe it.
  const model::TensorDescription* output(std::int64_t index) const;
  const model::TensorDescription* input(std::uint32_t index) const;
  std::span<const Edge> readers_of(std::int64_t output) const;
  /// The one operator that reads its data, if there is exactly one.
  std::optional<Position> only_consumer() const;
};

/// One graph, checked, sorted and classified. It refers to the model's graph.
struct Dataflow {
  std::string name;
  std::vector<Node> nodes;                         ///< by Position
  std::shared_ptr<const std::vector<Edge>> edges;  ///< which the nodes refer to
};

/// Throws a FileError for a repeated name, an input that nothing produces, or a cycle.
Dataflow build_dataflow(const model::Graph& graph, const ClassOverrides& overrides, const std::string& path,
                        Workers& workers);

}  // namespace ascendtool::fusion
