#include "fusion/dataflow.h"

#include <algorithm>
#include <queue>
#include <utility>

#include "base/error.h"
#include "base/parallel/workers.h"
#include "base/string_pool.h"
#include "base/text/text.h"

namespace ascendtool::fusion {
namespace {

using model::InputKind;

/// Fills in the fields that do not depend on other operators.
void describe(Node& node, const ClassOverrides& overrides) {
  for (const model::Input& input : node.op->inputs) {
    node.data_input_count += input.kind != InputKind::kAbsent && input.kind != InputKind::kControl ? 1 : 0;
    node.weight_count += input.kind == InputKind::kWeight ? 1 : 0;
  }
  node.is_fused = is_fused(*node.op);
  node.is_on_ai_cpu = is_on_ai_cpu(*node.op);
  node.is_constant = is_constant(*node.op, false);
  node.op_class = node.is_constant ? OperatorClass::kExcluded : classify(*node.op, overrides);
}

/// Until the topological order is known, the ends of an edge are the operators' indices in the file.
class DataflowBuilder {
 public:
  DataflowBuilder(const model::Graph& graph, const std::string& path)
      : graph_(graph), path_(path), file_indices_(graph.operators.size()) {}

  Dataflow build(const ClassOverrides& overrides, Workers& workers) {
    workers.for_each(2, [&](std::size_t task) { task == 0 ? index_names() : make_nodes(); });
    for_each_small(workers, nodes_.size(), [&](Position file_index) {
      link_inputs(file_index);
      describe(nodes_[file_index], overrides);
    });
    link_outputs();
    for (const model::Port& port : graph_.outputs) {
      if (const auto file_index = file_indices_.find(port.producer))
        nodes_[*file_index].graph_outputs.push_back(port.output);
    }
    renumber(topological_positions(), workers);
    return {graph_.name, std::move(nodes_), std::make_shared<std::vector<Edge>>(std::move(edges_))};
  }

 private:
  void index_names() {
    Position file_index = 0;
    for (const model::Operator& op : graph_.operators) {
      if (file_indices_.add(op.name) != file_index++)
        fail_file(path_, "graph {} has a duplicate operator name: {}", printable(graph_.name),
                  printable(op.name));
    }
  }

  /// The first half of the edges has room for the inputs of each node, and the second for the outputs.
  void make_nodes() {
    std::size_t input_count = 0;
    for (const model::Operator& op : graph_.operators) input_count += op.inputs.size();
    edges_.resize(2 * input_count);
    nodes_.reserve(graph_.operators.size());
    const Edge* next_free = edges_.data();
    for (const model::Operator& op : graph_.operators) {
      nodes_.push_back({.op = &op, .incoming = std::span(next_free, std::size_t{0})});
      next_free += op.inputs.size();
    }
  }

  std::span<Edge> writable(std::span<const Edge> list) {
    return {edges_.data() + (list.data() - edges_.data()), list.size()};
  }

  /// Writes the edge into the space that is reserved after the list.
  void append(const Edge& edge, std::span<const Edge>& list) {
    list = {list.data(), list.size() + 1};
    writable(list).back() = edge;
  }

  /// Most producers come just before their consumer. Looking there first avoids a cache miss in the hash
  /// table.
  std::optional<Position> file_index_of(const std::string& name, Position consumer) const {
    constexpr Position kNear = 3;
    for (Position back = 1; back <= std::min(consumer, kNear); ++back) {
      if (graph_.operators[consumer - back].name == name) return consumer - back;
    }
    return file_indices_.find(name);
  }

  void link_inputs(Position consumer) {
    const model::Operator& op = graph_.operators[consumer];
    for (std::uint32_t index = 0; index < op.inputs.size(); ++index) {
      const auto& [kind, port] = op.inputs[index];
      if (kind == InputKind::kAbsent || kind == InputKind::kWeight || kind == InputKind::kOuter) continue;
      const auto producer =
          kind == InputKind::kUndefined ? std::nullopt : file_index_of(port.producer, consumer);
      if (!producer)
        fail_file(path_, "operator {} reads {}, which graph {} does not have", printable(op.name),
                  printable(port.producer), printable(graph_.name));
      const std::string_view type = graph_.operators[*producer].type;
      const Edge edge{*producer, consumer, port.output, index,
                      type == "NextIteration" || type == "RefNextIteration"};
      append(edge, nodes_[consumer].incoming);
    }
  }

  void link_outputs() {
    std::vector<std::size_t> counts(nodes_.size());
    for (const Node& node : nodes_) {
      for (const Edge& edge : node.incoming) ++counts[edge.producer];
    }
    const Edge* next_free = edges_.data() + edges_.size() / 2;
    for (Position file_index = 0; file_index < nodes_.size(); ++file_index) {
      nodes_[file_index].outgoing = std::span(next_free, std::size_t{0});
      next_free += counts[file_index];
    }
    for (const Node& node : nodes_) {
      for (const Edge& edge : node.incoming) append(edge, nodes_[edge.producer].outgoing);
    }
  }

  Positions topological_positions() const {
    std::vector<std::size_t> waiting(nodes_.size());
    for (Position file_index = 0; file_index < nodes_.size(); ++file_index)
      waiting[file_index] = std::ranges::count(nodes_[file_index].incoming, false, &Edge::is_back_edge);
    Positions positions(nodes_.size());
    Position taken = 0;
    // Only the operators that the scan had to skip stay in the queue, so a sorted file takes linear time.
    std::priority_queue<Position, Positions, std::greater<>> ready;
    for (Position scan = 0; scan < nodes_.size(); ++scan) {
      if (waiting[scan] == 0) ready.push(scan);
      while (!ready.empty()) {
        const Position file_index = ready.top();
        ready.pop();
        positions[file_index] = taken++;
        for (const Edge& edge : nodes_[file_index].outgoing) {
          if (!edge.is_back_edge && --waiting[edge.consumer] == 0 && edge.consumer < scan)
            ready.push(edge.consumer);
        }
      }
    }
    if (taken < nodes_.size()) fail_cycle(waiting);
    return positions;
  }

  /// An operator that still waits may be downstream of a cycle instead of on it. Walking back reaches the
  /// cycle.
  [[noreturn]] void fail_cycle(const std::vector<std::size_t>& waiting) const {
    const auto waits = [&](const Edge& edge) { return !edge.is_back_edge && waiting[edge.producer] > 0; };
    std::size_t file_index =
        std::ranges::find_if(waiting, [](std::size_t count) { return count > 0; }) - waiting.begin();
    for (std::vector<bool> seen(nodes_.size()); !seen[file_index];) {
      seen[file_index] = true;
      file_index = std::ranges::find_if(nodes_[file_index].incoming, waits)->producer;
    }
    fail_file(path_, "graph {} has a cycle through the operator {}", printable(graph_.name),
              printable(graph_.operators[file_index].name));
  }

  void renumber(const Positions& positions, Workers& workers) {
    if (!std::ranges::is_sorted(positions)) {
      for (Edge& edge : edges_) {
        edge.producer = positions[edge.producer];
        edge.consumer = positions[edge.consumer];
      }
      std::vector<Node> sorted(nodes_.size());
      for (Position file_index = 0; file_index < nodes_.size(); ++file_index)
        sorted[positions[file_index]] = std::move(nodes_[file_index]);
      nodes_ = std::move(sorted);
    }
    for_each_small(workers, nodes_.size(), [&](Position op) {
      std::ranges::sort(writable(nodes_[op].outgoing), {},
                        [](const Edge& edge) { return std::pair(edge.output, edge.consumer); });
      std::ranges::sort(nodes_[op].graph_outputs);
    });
  }

  const model::Graph& graph_;
  const std::string& path_;
  StringPool file_indices_;
  std::vector<Node> nodes_;
  std::vector<Edge> edges_;
};

void fold_constants(std::vector<Node>& nodes) {
  for (Node& node : nodes) {
    std::uint32_t constant_inputs = node.weight_count;
    for (const Edge& edge : node.incoming)
      constant_inputs += edge.is_data() && nodes[edge.producer].is_constant ? 1 : 0;
    if (constant_inputs == 0 || constant_inputs < node.data_input_count || !is_constant(*node.op, true))
      continue;
    node.is_constant = true;
    node.op_class = OperatorClass::kExcluded;
  }
}

}  // namespace

const model::TensorDescription* Node::output(std::int64_t index) const {
  return index >= 0 && index < std::ssize(op->outputs) ? &*op->outputs[index] : nullptr;
}

const model::TensorDescription* Node::input(std::uint32_t index) const {
  return index < op->input_descriptions.size() ? &*op->input_descriptions[index] : nullptr;
}

std::span<const Edge> Node::readers_of(std::int64_t output) const {
  return std::ranges::equal_range(outgoing, output, {}, &Edge::output);
}

std::optional<Position> Node::only_consumer() const {
  std::optional<Position> consumer;
  for (const Edge& edge : outgoing) {
    if (!edge.is_data()) continue;
    if (consumer && consumer != edge.consumer) return std::nullopt;
    consumer = edge.consumer;
  }
  return consumer;
}

Dataflow build_dataflow(const model::Graph& graph, const ClassOverrides& overrides, const std::string& path,
                        Workers& workers) {
  Dataflow flow = DataflowBuilder(graph, path).build(overrides, workers);
  fold_constants(flow.nodes);
  return flow;
}

}  // namespace ascendtool::fusion
