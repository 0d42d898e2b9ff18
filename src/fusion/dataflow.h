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

/// An operator's index in topological order. When several operators are ready, the earliest in the file comes
/// first.
using Position = std::uint32_t;
using Positions = std::vector<Position>;

struct Edge {
  Position producer = 0;
  Position consumer = 0;
  std::int64_t output = 0;  ///< the producer's output index, or negative for a control edge
  std::uint32_t input = 0;  ///< the consumer's input index
  /// An edge out of a TensorFlow loop's NextIteration is ignored for the order and for finding cycles.
  bool is_back_edge = false;

  bool is_data() const { return output >= 0; }
};

struct Node {
  const model::Operator* op = nullptr;
  OperatorClass op_class = OperatorClass::kOther;
  bool is_fused = false;
  bool is_constant = false;
  bool is_on_ai_cpu = false;
  std::uint32_t data_input_count = 0;  ///< It includes weights and graph inputs, which have no edges in ONNX.
  std::uint32_t weight_count = 0;
  std::span<const Edge> incoming;           ///< sorted by input
  std::span<const Edge> outgoing;           ///< sorted by output, and then by consumer
  std::vector<std::int64_t> graph_outputs;  ///< the sorted indices of outputs that are graph outputs

  /// These return null if the file does not describe the tensor.
  const model::TensorDescription* output(std::int64_t index) const;
  const model::TensorDescription* input(std::uint32_t index) const;
  std::span<const Edge> readers_of(std::int64_t output) const;
  /// Returns the operator that reads this node's data, if there is exactly one.
  std::optional<Position> only_consumer() const;
};

/// A graph that has been validated, sorted and classified. It points into the model's graph.
struct Dataflow {
  std::string name;
  std::vector<Node> nodes;                         ///< indexed by Position
  std::shared_ptr<const std::vector<Edge>> edges;  ///< The spans of the nodes point into it.
};

/// Throws a FileError for a repeated name, an input that nothing produces, or a cycle.
Dataflow build_dataflow(const model::Graph& graph, const ClassOverrides& overrides, const std::string& path,
                        Workers& workers);

}  // namespace ascendtool::fusion
