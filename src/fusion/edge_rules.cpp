#include "fusion/edge_rules.h"

#include "model/data_types.h"

namespace ascendtool::fusion {
namespace {

using model::TensorDescription;

bool is_vector(OperatorClass op_class) {
  return op_class == OperatorClass::kElementwise || op_class == OperatorClass::kQuant;
}

// A test that needs an unknown shape finds no fault.

bool is_dynamic(const TensorDescription* tensor) { return tensor != nullptr && model::is_dynamic(*tensor); }

bool have_other_dims(const TensorDescription* a, const TensorDescription* b) {
  return a != nullptr && b != nullptr && a->dims && b->dims && a->dims != b->dims;
}

bool has_more_elements(const TensorDescription* a, const TensorDescription* b) {
  if (a == nullptr || b == nullptr) return false;
  const std::optional<std::uint64_t> fewer = model::element_count(*b);
  return fewer && model::element_count(*a) > fewer;
}

bool has_too_many_inputs(const Node& node) { return !node.is_fused && node.data_input_count > kMostInputs; }

}  // namespace

bool is_candidate(const Dataflow& flow, const Edge& edge) {
  if (!edge.is_data() || edge.repeats_loop) return false;
  const OperatorClass from = flow.nodes[edge.producer].op_class;
  const OperatorClass to = flow.nodes[edge.consumer].op_class;
  return from == OperatorClass::kCube ? is_vector(to)
                                      : is_vector(from) && (is_vector(to) || to == OperatorClass::kReduce);
}

std::optional<BlockReason> fault_of(const Dataflow& flow, const Edge& edge) {
  const Node& producer = flow.nodes[edge.producer];
  const Node& consumer = flow.nodes[edge.consumer];
  const TensorDescription* const made = producer.output(edge.output);
  const TensorDescription* const read = consumer.input(edge.input);
  const TensorDescription* const result = consumer.output(0);
  if (is_dynamic(made) || is_dynamic(read) || is_dynamic(result)) return BlockReason::kDynamicShape;
  if (have_other_dims(made, read)) return BlockReason::kReshape;
  if (consumer.op_class == OperatorClass::kElementwise && has_more_elements(result, made))
    return BlockReason::kBroadcast;
  if (producer.readers_of(edge.output).size() > kMostReaders) return BlockReason::kFanOut;
  if (has_too_many_inputs(producer) || has_too_many_inputs(consumer)) return BlockReason::kInputs;
  return std::nullopt;
}

}  // namespace ascendtool::fusion
