#include "fusion/findings.h"

#include <functional>

namespace ascendtool::fusion {
namespace {

/// This threshold is from msprof-analyze.
constexpr double kBoundRatio = 0.8;

constexpr std::int64_t kMaxImageChannels = 4;

bool is_unfused(const Node& node, std::string_view type) { return node.op->type == type && !node.is_fused; }

/// Finds chains of operators that pass a test, in which each operator feeds only the next.
class OperatorChains {
 public:
  OperatorChains(const Dataflow& flow, const std::function<bool(const Node&)>& belongs)
      : flow_(flow), ends_(flow.nodes.size()) {
    for (Position op = flow.nodes.size(); op-- > 0;) {
      const std::optional<Position> next = flow.nodes[op].only_consumer();
      if (next > op) ends_[op] = belongs(flow.nodes[*next]) ? ends_[*next] : next;
    }
  }

  /// Follows the chain after `start`, which may be empty, and returns the first operator that fails the test.
  const Node* end_after(Position start) const { return ends_[start] ? &flow_.nodes[*ends_[start]] : nullptr; }

  /// Returns the path from `start` to `end_after(start)`, including both.
  Positions path_from(Position start) const {
    Positions path{start};
    while (path.back() != ends_[start]) path.push_back(*flow_.nodes[path.back()].only_consumer());
    return path;
  }

 private:
  const Dataflow& flow_;
  std::vector<std::optional<Position>> ends_;
};

bool is_round_trip(const Node& first, const Node* last) {
  if (!is_unfused(first, "TransData") || first.op_class == OperatorClass::kExcluded) return false;
  if (last == nullptr || !is_unfused(*last, "TransData")) return false;
  const model::TensorDescription* const before = first.input(0);
  const model::TensorDescription* const after = last->output(0);
  return before != nullptr && after != nullptr && before->layout == after->layout &&
         before->dims == after->dims;
}

bool is_image_input(const Node& node) {
  const model::TensorDescription* const tensor = node.output(0);
  if (node.op->type != "Data" || tensor == nullptr || !tensor->dims || tensor->dims->size() != 4)
    return false;
  const auto counts_channels = [](std::int64_t dim) { return dim >= 1 && dim <= kMaxImageChannels; };
  return counts_channels((*tensor->dims)[1]) || counts_channels(tensor->dims->back());
}

std::optional<FindingKind> bound_of(const std::optional<Timing>& timing) {
  if (!timing || timing->duration_us < kSlowOperatorUs || timing->busiest_ratio <= 0) return std::nullopt;
  if (timing->busiest_ratio <= kBoundRatio) return FindingKind::kLowUtilization;
  if (timing->busiest_work == PipeWork::kCompute) return FindingKind::kComputeBound;
  return timing->busiest_work == PipeWork::kMemory ? FindingKind::kMemoryBound : FindingKind::kScalarBound;
}

}  // namespace

std::vector<Finding> find_findings(const Dataflow& flow, const Timings& timings) {
  const OperatorChains arithmetic(
      flow, [](const Node& node) { return node.op_class == OperatorClass::kElementwise; });
  const OperatorChains conversions(
      flow, [](const Node& node) { return is_unfused(node, "Cast") || is_unfused(node, "TransData"); });
  std::vector<Finding> findings;
  for (Position op = 0; op < flow.nodes.size(); ++op) {
    const Node& node = flow.nodes[op];
    if (node.is_on_ai_cpu) findings.push_back({FindingKind::kAiCpu, {op}});
    if (is_round_trip(node, arithmetic.end_after(op)))
      findings.push_back({FindingKind::kTransDataRoundTrip, arithmetic.path_from(op)});
    if (const Node* const end = conversions.end_after(op);
        is_image_input(node) && end != nullptr && end->op->type == "Conv2D") {
      const Positions path = conversions.path_from(op);
      if (path.size() > 2) findings.push_back({FindingKind::kAippFirstLayer, {path.begin() + 1, path.end()}});
    }
    if (const std::optional<FindingKind> bound = bound_of(timings.of(*node.op)))
      findings.push_back({*bound, {op}});
  }
  return findings;
}

}  // namespace ascendtool::fusion
