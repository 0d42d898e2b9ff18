#include "model/onnx_messages.h"

#include <algorithm>

#include "model/data_types.h"

namespace ascendtool::model::onnx {
namespace {

constexpr Field kModelGraph{7, "graph"};

constexpr Field kGraphNode{1, "node"};
constexpr Field kGraphName{2, "name"};
constexpr Field kGraphInitializer{5, "initializer"};
constexpr Field kGraphInput{11, "input"};
constexpr Field kGraphOutput{12, "output"};
constexpr Field kGraphValueInfo{13, "value_info"};
constexpr Field kGraphSparseInitializer{15, "sparse_initializer"};
constexpr Field kSparseValues{1, "values"};
constexpr Field kTensorName{8, "name"};

constexpr Field kNodeInput{1, "input"};
constexpr Field kNodeOutput{2, "output"};
constexpr Field kNodeName{3, "name"};
constexpr Field kNodeType{4, "op_type"};
constexpr Field kNodeAttribute{5, "attribute"};

constexpr Field kAttributeName{1, "name"};
constexpr Field kAttributeInteger{3, "i"};
constexpr Field kAttributeString{4, "s"};
constexpr Field kAttributeGraph{6, "g"};
constexpr Field kAttributeIntegers{8, "ints"};
constexpr Field kAttributeStrings{9, "strings"};
constexpr Field kAttributeGraphs{11, "graphs"};
constexpr Field kAttributeType{20, "type"};
constexpr std::int64_t kIntegerType = 2;

constexpr Field kValueName{1, "name"};
constexpr Field kValueType{2, "type"};
constexpr Field kTypeTensor{1, "tensor_type"};
constexpr Field kTensorElementType{1, "elem_type"};
constexpr Field kTensorShape{2, "shape"};
constexpr Field kShapeDim{1, "dim"};
constexpr Field kDimValue{1, "dim_value"};

class ProtoReader {
 public:
  ProtoReader(MessageReader& reader, const AttributeTest& is_wanted)
      : reader_(reader), is_wanted_(is_wanted) {}

  GraphProto read_graph() {
    reader_.check(++graph_count_, kGraphs);
    GraphProto graph;
    const auto add_initializer = [&] {
      each(kTensorName, [&] { reader_.append(graph.initializers, reader_.string()); });
    };
    for (reader_.enter(); reader_.next();) {
      if (reader_.is(kGraphNode)) {
        reader_.check(++node_count_, kOperators);
        graph.nodes.push_back(read_node());
      } else if (reader_.is(kGraphName)) {
        graph.name = reader_.string();
      } else if (reader_.is(kGraphInitializer)) {
        add_initializer();
      } else if (reader_.is(kGraphSparseInitializer)) {
        each(kSparseValues, add_initializer);
      } else if (reader_.is(kGraphInput)) {
        reader_.append(graph.inputs, read_value_info());
      } else if (reader_.is(kGraphOutput)) {
        reader_.append(graph.outputs, read_value_info());
      } else if (reader_.is(kGraphValueInfo)) {
        reader_.append(graph.inner_values, read_value_info());
      }
    }
    return graph;
  }

 private:
  /// Walks a message, and calls `read` at each occurrence of one field.
  void each(const Field& field, const std::function<void()>& read) {
    for (reader_.enter(); reader_.next();) {
      if (reader_.is(field)) read();
    }
  }

  NodeProto read_node() {
    NodeProto node;
    for (reader_.enter(); reader_.next();) {
      if (reader_.is(kNodeInput)) {
        reader_.append(node.inputs, reader_.string());
      } else if (reader_.is(kNodeOutput)) {
        reader_.append(node.outputs, reader_.string());
      } else if (reader_.is(kNodeName)) {
        node.name = reader_.string();
      } else if (reader_.is(kNodeType)) {
        node.type = reader_.string();
      } else if (reader_.is(kNodeAttribute)) {
        read_attribute(node);
      }
    }
    return node;
  }

  void read_attribute(NodeProto& node) {
    std::string name;
    Attribute attribute;
    bool is_integer = false;
    bool may_be_wanted = true;
    for (reader_.enter(); reader_.next();) {
      attribute.is_list =
          attribute.is_list || reader_.is(kAttributeIntegers) || reader_.is(kAttributeStrings);
      if (reader_.is(kAttributeName)) {
        name = reader_.string();
        may_be_wanted = is_wanted_(name);
      } else if (reader_.is(kAttributeGraph) || reader_.is(kAttributeGraphs)) {
        node.bodies.push_back(read_graph());
      } else if (!may_be_wanted) {
        continue;  // The attributes of a tree ensemble have millions of values.
      } else if (reader_.is(kAttributeInteger) || reader_.is(kAttributeIntegers)) {
        reader_.append_integers(attribute.numbers);
      } else if (reader_.is(kAttributeString) || reader_.is(kAttributeStrings)) {
        reader_.append(attribute.texts, reader_.string(), kValues);
      } else if (reader_.is(kAttributeType)) {
        is_integer = reader_.integer() == kIntegerType || reader_.text() == "INT";
      }
    }
    if (is_integer && attribute.numbers.empty()) attribute.numbers = {0};
    if (name.empty() || !may_be_wanted) return;
    reader_.append(node.attributes, {std::move(name), std::move(attribute)});
  }

  NamedTensor read_value_info() {
    std::string name;
    TensorDescription tensor;
    for (reader_.enter(); reader_.next();) {
      if (reader_.is(kValueName)) {
        name = reader_.string();
      } else if (reader_.is(kValueType)) {
        each(kTypeTensor, [&] { tensor = read_tensor_type(); });
      }
    }
    return {std::move(name), tensors_.share(std::move(tensor))};
  }

  TensorDescription read_tensor_type() {
    TensorDescription tensor;
    for (reader_.enter(); reader_.next();) {
      if (reader_.is(kTensorElementType)) {
        tensor.data_type = onnx_type_name(reader_.integer().value_or(0));
      } else if (reader_.is(kTensorShape)) {
        tensor.dims = read_shape();
      }
    }
    return tensor;
  }

  /// A symbolic size counts as unknown, and not as dynamic, because ATC gives it a fixed value.
  std::optional<Dims> read_shape() {
    Dims dims;
    each(kShapeDim, [&] {
      reader_.append(dims, std::int64_t{-1}, kDimensions);
      each(kDimValue, [&] { dims.back() = reader_.integer().value_or(-1); });
    });
    if (std::ranges::any_of(dims, [](std::int64_t dim) { return dim < 0; })) return std::nullopt;
    return dims;
  }

  MessageReader& reader_;
  const AttributeTest& is_wanted_;
  Deduplicator<TensorDescription> tensors_;
  std::size_t graph_count_ = 0;
  std::size_t node_count_ = 0;
};

}  // namespace

std::optional<GraphProto> read_root_graph(MessageReader& reader, const AttributeTest& is_wanted) {
  std::optional<GraphProto> graph;
  ProtoReader parts(reader, is_wanted);
  while (reader.next()) {
    if (reader.is(kModelGraph)) graph = parts.read_graph();
  }
  return graph;
}

}  // namespace ascendtool::model::onnx
