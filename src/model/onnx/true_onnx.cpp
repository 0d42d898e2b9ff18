// ONNX connects nodes through the names of tensors, and the body of an If or a Loop sees those around it.

#include <fmt/core.h>

#include <unordered_map>
#include <unordered_set>

#include "model/onnx/conversion.h"

namespace ascendtool::model::onnx {
namespace {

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

/// Each reader of a tensor gets a copy of its producer's name, which the file has only once.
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

/// The tensors that one graph defines.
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

  /// Notes the tensor if it comes from a graph around this one.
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

/// Returns the tensors that the graph, or one inside it, reads from those around it.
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

std::vector<Graph> graphs_of_true_onnx(const GraphProto& root, const MessageReader& source) {
  NameCopier copier(source);
  std::vector<Graph> graphs;
  add_graphs(root, nullptr, copier, graphs);
  return graphs;
}

}  // namespace ascendtool::model::onnx
