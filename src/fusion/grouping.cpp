#include "fusion/grouping.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "fusion/contraction.h"
#include "fusion/pattern_matcher.h"
#include "model/data_types.h"

namespace ascendtool::fusion {
namespace {

using model::TensorDescription;

// These are the limits of the compiler's AutomaticUbFusion pass.
constexpr std::size_t kMaxReaders = 6;
constexpr std::size_t kMaxInputs = 6;
constexpr std::size_t kMaxMembers = 28;

bool is_vector(OperatorClass op_class) {
  return op_class == OperatorClass::kElementwise || op_class == OperatorClass::kQuant;
}

// The next three tests return false if a shape that they need is unknown.

bool is_dynamic(const TensorDescription* tensor) { return tensor != nullptr && model::is_dynamic(*tensor); }

bool have_different_dims(const TensorDescription* a, const TensorDescription* b) {
  return a != nullptr && b != nullptr && a->dims && b->dims && a->dims != b->dims;
}

bool has_more_elements(const TensorDescription* a, const TensorDescription* b) {
  if (a == nullptr || b == nullptr) return false;
  const std::optional<std::uint64_t> fewer = model::element_count(*b);
  return fewer && model::element_count(*a) > fewer;
}

bool has_too_many_inputs(const Node& node) { return !node.is_fused && node.data_input_count > kMaxInputs; }

/// Returns whether the edge carries data between two classes that one kernel can hold.
bool is_candidate(const Dataflow& flow, const Edge& edge) {
  if (!edge.is_data() || edge.is_back_edge) return false;
  const OperatorClass from = flow.nodes[edge.producer].op_class;
  const OperatorClass to = flow.nodes[edge.consumer].op_class;
  return from == OperatorClass::kCube ? is_vector(to)
                                      : is_vector(from) && (is_vector(to) || to == OperatorClass::kReduce);
}

/// Returns what blocks a candidate edge, regardless of the groups that its ends are in.
std::optional<BlockReason> block_reason_of(const Dataflow& flow, const Edge& edge) {
  const Node& producer = flow.nodes[edge.producer];
  const Node& consumer = flow.nodes[edge.consumer];
  const TensorDescription* const made = producer.output(edge.output);
  const TensorDescription* const read = consumer.input(edge.input);
  const TensorDescription* const result = consumer.output(0);
  if (is_dynamic(made) || is_dynamic(read) || is_dynamic(result)) return BlockReason::kDynamicShape;
  if (have_different_dims(made, read)) return BlockReason::kReshape;
  if (consumer.op_class == OperatorClass::kElementwise && has_more_elements(result, made))
    return BlockReason::kBroadcast;
  if (producer.readers_of(edge.output).size() > kMaxReaders) return BlockReason::kFanOut;
  if (has_too_many_inputs(producer) || has_too_many_inputs(consumer)) return BlockReason::kInputs;
  return std::nullopt;
}

/// Grows groups by the built-in rules. It leaves the groups of the user's patterns unchanged.
class Grouper {
 public:
  Grouper(const Dataflow& flow, Contraction& contraction)
      : flow_(flow),
        contraction_(contraction),
        in_user_group_(flow.nodes.size()),
        last_blocked_consumer_(flow.nodes.size()) {
    for (Position op = 0; op < flow.nodes.size(); ++op) in_user_group_[op] = !contraction.is_alone(op);
  }

  void add_groups(Grouping& grouping) {
    for (Position op = 0; op < flow_.nodes.size(); ++op) {
      for (const Position producer : sorted_by_priority(fusible_producers(op))) try_to_merge(producer, op);
    }
    for (Position op = 0; op < flow_.nodes.size(); ++op) {
      if (contraction_.members(op).size() > 1 && !in_user_group_[op])
        grouping.groups.push_back(make_group(op));
    }
    std::ranges::copy_if(blocked_, std::back_inserter(grouping.blocked), [&](const BlockedEdge& edge) {
      return contraction_.group_of(edge.producer) != contraction_.group_of(edge.consumer);
    });
  }

 private:
  /// Records the blocked edges into an operator, and returns the producers of the fusible edges.
  Positions fusible_producers(Position op) {
    Positions producers;
    if (in_user_group_[op]) return producers;
    for (const Edge& edge : flow_.nodes[op].incoming) {
      if (in_user_group_[edge.producer] || !is_candidate(flow_, edge)) continue;
      if (const std::optional<BlockReason> reason = block_reason_of(flow_, edge)) {
        block(edge.producer, op, *reason);
      } else {
        producers.push_back(edge.producer);
      }
    }
    return producers;
  }

  /// Groups with a Cube operator come first, because they gain the most. Then later producers come first,
  /// because they are the least likely to close a cycle.
  Positions sorted_by_priority(Positions producers) const {
    std::ranges::sort(producers, std::greater(), [&](Position op) {
      return std::pair(has_class(contraction_.group_of(op), OperatorClass::kCube), op);
    });
    producers.erase(std::unique(producers.begin(), producers.end()), producers.end());
    return producers;
  }

  void try_to_merge(Position producer, Position consumer) {
    const Position earlier = contraction_.group_of(producer);
    const Position later = contraction_.group_of(consumer);
    const bool reduces = flow_.nodes[consumer].op_class == OperatorClass::kReduce;
    if (earlier == later || has_class(later, OperatorClass::kCube) ||
        has_class(earlier, OperatorClass::kReduce) || (reduces && has_class(earlier, OperatorClass::kCube)) ||
        !has_only_fusible_edges(earlier, later))
      return;
    if (contraction_.members(earlier).size() + contraction_.members(later).size() > kMaxMembers) {
      block(producer, consumer, BlockReason::kSize);
    } else if (!contraction_.merge(std::array{later, earlier})) {
      block(producer, consumer, BlockReason::kCycle);
    }
  }

  bool has_class(Position group, OperatorClass op_class) const {
    return std::ranges::any_of(contraction_.members(group),
                               [&](Position op) { return flow_.nodes[op].op_class == op_class; });
  }

  /// Only edges from `earlier` to `later` are checked, because the groups have no cycle.
  bool has_only_fusible_edges(Position earlier, Position later) const {
    const auto is_acceptable = [&](const Edge& edge) {
      return !edge.is_data() || contraction_.group_of(edge.producer) != earlier ||
             (is_candidate(flow_, edge) && !block_reason_of(flow_, edge));
    };
    return std::ranges::all_of(contraction_.members(later), [&](Position op) {
      return std::ranges::all_of(flow_.nodes[op].incoming, is_acceptable);
    });
  }

  void block(Position producer, Position consumer, BlockReason reason) {
    if (std::exchange(last_blocked_consumer_[producer], consumer) != consumer)
      blocked_.push_back({producer, consumer, reason});
  }

  Group make_group(Position group) const {
    const std::span<const Position> members = contraction_.members(group);
    Group result{{members.begin(), members.end()}, "vector_chain"};
    std::ranges::sort(result.members);
    if (has_class(group, OperatorClass::kReduce)) result.pattern = "vector_reduce";
    if (has_class(group, OperatorClass::kCube)) result.pattern = "cube_vector";
    return result;
  }

  const Dataflow& flow_;
  Contraction& contraction_;
  std::vector<bool> in_user_group_;
  std::vector<BlockedEdge> blocked_;
  std::vector<std::optional<Position>>
      last_blocked_consumer_;  // for each producer, the last blocked consumer
};

}  // namespace

Grouping find_groups(const Dataflow& flow, const Rules& rules) {
  Contraction contraction(flow);
  Grouping grouping;
  for (const Pattern& pattern : rules.patterns) {
    for (Positions& members : merge_matches(pattern, flow, contraction))
      grouping.groups.push_back({std::move(members), pattern.name, true});
  }
  if (rules.uses_builtin) Grouper(flow, contraction).add_groups(grouping);
  return grouping;
}

}  // namespace ascendtool::fusion
