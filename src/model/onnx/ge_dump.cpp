// A ge_onnx dump: a GE graph dressed as ONNX, so that Netron can draw it.

#include <algorithm>

#include "base/text/text.h"
#include "model/attribute_filter.h"
#include "model/onnx/conversion.h"

namespace ascendtool::model::onnx {
namespace {

constexpr std::string_view kSubgraphType = "subgraph";
constexpr std::string_view kInputPrefix = "input_desc_";
constexpr std::string_view kOutputPrefix = "output_desc_";

struct DescriptionKey {
  bool is_of_input = false;
  std::string_view part;
  std::size_t index = 0;
};

std::optional<DescriptionKey> parse_description_key(std::string_view name) {
  const bool is_of_input = name.starts_with(kInputPrefix);
  if (!is_of_input && !name.starts_with(kOutputPrefix)) return std::nullopt;
  name.remove_prefix(is_of_input ? kInputPrefix.size() : kOutputPrefix.size());
  const std::string_view part = name.substr(0, name.find(':'));
  if (part == name || (part != "dtype" && part != "shape" && part != "layout")) return std::nullopt;
  const std::optional<std::int64_t> index = parse_integer(name.substr(part.size() + 1));
  if (!index || *index < 0) return std::nullopt;
  return DescriptionKey{is_of_input, part, static_cast<std::size_t>(*index)};
}

void describe_tensor(const DescriptionKey& key, Attribute value, std::vector<TensorDescription>& tensors) {
  if (key.index >= tensors.size()) tensors.resize(key.index + 1);
  TensorDescription& tensor = tensors[key.index];
  if (!tensor.dims) tensor.dims.emplace();
  if (key.part == "shape") {
    tensor.dims = std::move(value.numbers);
  } else if (!value.texts.empty()) {
    (key.part == "dtype" ? tensor.data_type : tensor.layout) = std::move(value.texts.front());
  }
}

class Converter {
 public:
  Converter(AttributeKeys keys, const MessageReader& source) : keys_(keys), source_(source) {}

  void add_graphs(GraphProto& proto, std::string name, std::vector<Graph>& graphs) {
    Graph& graph = graphs.emplace_back(Graph{.name = std::move(name)});
    for (NodeProto& node : proto.nodes) {
      if (node.type != kSubgraphType) graph.operators.push_back(operator_of(node));
    }
    for (const NamedTensor& output : proto.outputs) graph.outputs.push_back(parse_input(output.name).port);
    for (NodeProto& node : proto.nodes) {
      if (node.type != kSubgraphType) continue;
      for (GraphProto& body : node.bodies) add_graphs(body, node.name, graphs);
    }
  }

 private:
  Operator operator_of(NodeProto& node) {
    Operator op{.name = std::move(node.name),
                .type = node.type.substr(node.type.starts_with(kGeTypePrefix) ? kGeTypePrefix.size() : 0)};
    for (const std::string& input : node.inputs) op.inputs.push_back(parse_input(input));
    // An index is trusted only as far as the node could have filled the places before it.
    const std::size_t most_tensors = node.attributes.size() + node.inputs.size() + node.outputs.size();
    std::vector<TensorDescription> inputs;
    std::vector<TensorDescription> outputs;
    for (auto& [name, value] : node.attributes) {
      if (const std::optional<DescriptionKey> key = parse_description_key(name)) {
        source_.check(value.numbers.size(), kDimensions);
        if (key->index < most_tensors)
          describe_tensor(*key, std::move(value), key->is_of_input ? inputs : outputs);
      } else {
        const KeyMatch match = match_key(name, keys_);
        value.key = match.key;
        collector_.add(std::move(value), match.owner);
      }
    }
    op.input_descriptions = shared(std::move(inputs));
    op.outputs = shared(std::move(outputs));
    op.attributes = collector_.take(op.name);
    return op;
  }

  TensorDescriptions shared(std::vector<TensorDescription> tensors) {
    TensorDescriptions list;
    list.reserve(tensors.size());
    for (TensorDescription& tensor : tensors) list.push_back(tensors_.share(std::move(tensor)));
    return list;
  }

  AttributeKeys keys_;
  const MessageReader& source_;
  AttributeCollector collector_;
  Sharer<TensorDescription> tensors_;
};

}  // namespace

bool is_description_attribute(std::string_view name) { return parse_description_key(name).has_value(); }

std::vector<Graph> graphs_of_ge_dump(GraphProto root, AttributeKeys keys, const MessageReader& source) {
  std::vector<Graph> graphs;
  Converter(keys, source).add_graphs(root, root.name, graphs);
  return graphs;
}

}  // namespace ascendtool::model::onnx
