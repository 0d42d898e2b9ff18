#include "model/onnx_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "base/text/text.h"
#include "model/attribute_filter.h"
#include "model/onnx_messages.h"

namespace ascendtool::model::onnx {
namespace {

// A ge_onnx dump is a GE graph in ONNX form, so that Netron can draw it. The descriptions of its tensors are
// attributes, such as `input_desc_shape:0`.

constexpr std::string_view kGeTypePrefix = "ge:";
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

class GeDumpConverter {
 public:
  GeDumpConverter(AttributeKeys keys, const MessageReader& source) : keys_(keys), source_(source) {}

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
    // An index is accepted only if the node could have that many tensors.
    const std::size_t max_tensors = node.attributes.size() + node.inputs.size() + node.outputs.size();
    std::vector<TensorDescription> inputs;
    std::vector<TensorDescription> outputs;
    for (auto& [name, value] : node.attributes) {
      if (const std::optional<DescriptionKey> key = parse_description_key(name)) {
        source_.check(value.numbers.size(), kDimensions);
        if (key->index < max_tensors)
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
  Deduplicator<TensorDescription> tensors_;
};

// An ONNX model connects its nodes through the names of tensors. The body of an If or a Loop can also read
// the tensors of the graphs around it.

std::vector<std::string> unique_names(const std::deque<NodeProto>& nodes) {
  std::vector<std::string> names;
  std::unordered_set<std::string> taken;
  for (const NodeProto& node : nodes) {
    const std::string suffix = fmt::format("_{}", names.size());
    std::string name = node.name.empty() ? node.type + suffix : node.name;
    while (!taken.insert(name).second) name += suffix;
    names.push_back(std::move(name));
  }
  return names;
}

/// Each consumer of a tensor gets a copy of its producer's name, which the file has only once. This limits
/// the total size of those copies.
class NameCopier {
 public:
  explicit NameCopier(const MessageReader& source) : source_(source) {}

  std::string copy(std::string_view name) {
    constexpr Limit kCopies{256, "MiB of names in the inputs of its operators"};
    constexpr std::size_t kMebibyte = 1 << 20;
    bytes_ += name.size();
    source_.check((bytes_ + kMebibyte - 1) / kMebibyte, kCopies);
    return std::string(name);
  }

 private:
  const MessageReader& source_;
  std::size_t bytes_ = 0;
};

/// A scope holds the tensors that one graph defines.
class Scope {
 public:
  Scope(const GraphProto& graph, const std::vector<std::string>& node_names, const Scope* outer,
        NameCopier& copier)
      : outer_(outer), copier_(copier) {
    for (const NamedTensor& input : graph.inputs) sources_[input.name] = {InputKind::kOuter, input.name};
    for (const std::string& name : graph.initializers) sources_[name] = {InputKind::kWeight, name};
    for (std::size_t node = 0; node < graph.nodes.size(); ++node) {
      std::int64_t index = 0;
      for (const std::string& name : graph.nodes[node].outputs)
        sources_[name] = {InputKind::kData, node_names[node], index++};
    }
  }

  /// Returns the source of a tensor. If it comes from an outer graph, it is added to `captured`.
  Input read(std::string_view tensor) {
    if (tensor.empty()) return {};
    if (const auto own = sources_.find(tensor); own != sources_.end())
      return {own->second.kind, {copier_.copy(own->second.producer), own->second.output}};
    for (const Scope* scope = outer_; scope != nullptr; scope = scope->outer_) {
      const auto source = scope->sources_.find(tensor);
      if (source == scope->sources_.end()) continue;
      captured_.push_back(tensor);
      return {source->second.kind == InputKind::kWeight ? InputKind::kWeight : InputKind::kOuter,
              {copier_.copy(tensor)}};
    }
    return {InputKind::kUndefined, {std::string(tensor)}};
  }

  const std::vector<std::string_view>& captured() const { return captured_; }

 private:
  struct Source {
    InputKind kind = InputKind::kAbsent;
    std::string_view producer;
    std::int64_t output = 0;
  };

  const Scope* outer_;
  NameCopier& copier_;
  std::unordered_map<std::string_view, Source> sources_;
  std::vector<std::string_view> captured_;
};

using Descriptions = std::unordered_map<std::string_view, const Shared<TensorDescription>*>;

Descriptions descriptions_of(const GraphProto& graph) {
  Descriptions descriptions;
  for (const auto* infos : {&graph.inner_values, &graph.outputs}) {
    for (const NamedTensor& info : *infos) {
      const Shared<TensorDescription>*& known = descriptions[info.name];
      if (known == nullptr || info.description->dims) known = &info.description;
    }
  }
  return descriptions;
}

Operator operator_of(const NodeProto& node, const std::string& name, const Descriptions& descriptions,
                     Scope& scope) {
  static const Shared<TensorDescription> kUnknown{TensorDescription()};
  Operator op{.name = name, .type = node.type};
  for (const std::string& tensor : node.inputs) op.inputs.push_back(scope.read(tensor));
  for (const std::string& tensor : node.outputs) {
    const auto description = descriptions.find(tensor);
    op.outputs.push_back(description == descriptions.end() ? kUnknown : *description->second);
  }
  return op;
}

/// Adds the graph and the bodies of its nodes, depth first. Returns the tensors that they read from outer
/// graphs.
std::vector<std::string_view> add_graphs(const GraphProto& proto, const Scope* outer, NameCopier& copier,
                                         std::vector<Graph>& graphs) {
  const std::vector<std::string> names = unique_names(proto.nodes);
  const Descriptions descriptions = descriptions_of(proto);
  Scope scope(proto, names, outer, copier);
  const std::size_t place = graphs.size();
  graphs.emplace_back();
  Graph graph{.name = proto.name, .declared_outputs = proto.outputs};
  for (const NamedTensor& input : proto.inputs) {
    if (scope.read(input.name).kind == InputKind::kOuter) graph.declared_inputs.push_back(input);
  }
  for (const NodeProto& node : proto.nodes) {
    Operator op = operator_of(node, names[graph.operators.size()], descriptions, scope);
    std::unordered_set<std::string_view> captured;
    for (const GraphProto& body : node.bodies) {
      for (const std::string_view tensor : add_graphs(body, &scope, copier, graphs)) {
        if (captured.insert(tensor).second) op.inputs.push_back(scope.read(tensor));
      }
    }
    graph.operators.push_back(std::move(op));
  }
  for (const NamedTensor& output : proto.outputs) {
    if (Input source = scope.read(output.name); source.kind == InputKind::kData)
      graph.outputs.push_back(std::move(source.port));
  }
  graphs[place] = std::move(graph);
  return scope.captured();
}

}  // namespace

Model read_model(MessageReader& reader, AttributeKeys keys) {
  std::optional<GraphProto> root = read_root_graph(reader, [&](std::string_view name) {
    return parse_description_key(name) || !match_key(name, keys).key.empty();
  });
  if (!root) return {};
  const auto is_of_ge = [](const NodeProto& node) { return node.type.starts_with(kGeTypePrefix); };
  Model model{.format = std::ranges::any_of(root->nodes, is_of_ge) ? FileFormat::kGeOnnx : FileFormat::kOnnx};
  if (model.format == FileFormat::kGeOnnx) {
    GeDumpConverter(keys, reader).add_graphs(*root, root->name, model.graphs);
  } else {
    NameCopier copier(reader);
    add_graphs(*root, nullptr, copier, model.graphs);
  }
  return model;
}

}  // namespace ascendtool::model::onnx
