#include "fusion/grouping.h"

#include <algorithm>
#include <array>
#include <utility>

#include "fusion/contraction.h"
#include "fusion/pattern_matcher.h"

namespace ascendtool::fusion {
namespace {

/// Grows groups by our own rules, around those of users' patterns.
class Grouper {
 public:
  Grouper(const Dataflow& flow, Contraction& contraction)
      : flow_(flow),
        contraction_(contraction),
        is_users_(flow.nodes.size()),
        blocked_into_(flow.nodes.size()) {
    for (Position op = 0; op < flow.nodes.size(); ++op) is_users_[op] = !contraction.is_alone(op);
  }

  void add_groups(Grouping& grouping) {
    for (Position op = 0; op < flow_.nodes.size(); ++op) {
      for (const Position producer : in_order_of_trial(sort_out_inputs(op))) try_to_merge(producer, op);
    }
    for (Position op = 0; op < flow_.nodes.size(); ++op) {
      if (contraction_.members(op).size() > 1 && !is_users_[op]) grouping.groups.push_back(finished(op));
    }
    std::ranges::copy_if(blocked_, std::back_inserter(grouping.blocked), [&](const BlockedEdge& edge) {
      return contraction_.group_of(edge.producer) != contraction_.group_of(edge.consumer);
    });
  }

 private:
  /// Records the faulty edges into an operator, and returns the producers of the clean ones.
  Positions sort_out_inputs(Position op) {
    Positions producers;
    if (is_users_[op]) return producers;
    for (const Edge& edge : flow_.nodes[op].incoming) {
      if (is_users_[edge.producer] || !is_candidate(flow_, edge)) continue;
      if (const std::optional<BlockReason> fault = fault_of(flow_, edge)) {
        block(edge.producer, op, *fault);
      } else {
        producers.push_back(edge.producer);
      }
    }
    return producers;
  }

  /// A Cube operator gains the most, and the latest producer is the least likely to close a cycle.
  Positions in_order_of_trial(Positions producers) const {
    std::ranges::sort(producers, std::greater(), [&](Position op) {
      return std::pair(holds(contraction_.group_of(op), OperatorClass::kCube), op);
    });
    producers.erase(std::unique(producers.begin(), producers.end()), producers.end());
    return producers;
  }

  void try_to_merge(Position producer, Position consumer) {
    const Position earlier = contraction_.group_of(producer);
    const Position later = contraction_.group_of(consumer);
    const bool reduces = flow_.nodes[consumer].op_class == OperatorClass::kReduce;
    if (earlier == later || holds(later, OperatorClass::kCube) || holds(earlier, OperatorClass::kReduce) ||
        (reduces && holds(earlier, OperatorClass::kCube)) || !has_only_clean_edges(earlier, later))
      return;
    if (contraction_.members(earlier).size() + contraction_.members(later).size() > kMostMembers) {
      block(producer, consumer, BlockReason::kSize);
    } else if (!contraction_.merge(std::array{later, earlier})) {
      block(producer, consumer, BlockReason::kCycle);
    }
  }

  bool holds(Position group, OperatorClass op_class) const {
    return std::ranges::any_of(contraction_.members(group),
                               [&](Position op) { return flow_.nodes[op].op_class == op_class; });
  }

  /// No edge can run the other way, as the groups have no cycle.
  bool has_only_clean_edges(Position earlier, Position later) const {
    const auto is_acceptable = [&](const Edge& edge) {
      return !edge.is_data() || contraction_.group_of(edge.producer) != earlier ||
             (is_candidate(flow_, edge) && !fault_of(flow_, edge));
    };
    return std::ranges::all_of(contraction_.members(later), [&](Position op) {
      return std::ranges::all_of(flow_.nodes[op].incoming, is_acceptable);
    });
  }

  void block(Position producer, Position consumer, BlockReason reason) {
    if (std::exchange(blocked_into_[producer], consumer) != consumer)
      blocked_.push_back({producer, consumer, reason});
  }

  Group finished(Position group) const {
    const std::span<const Position> members = contraction_.members(group);
    Group result{{members.begin(), members.end()}, "vector_chain"};
    std::ranges::sort(result.members);
    if (holds(group, OperatorClass::kReduce)) result.pattern = "vector_reduce";
    if (holds(group, OperatorClass::kCube)) result.pattern = "cube_vector";
    return result;
  }

  const Dataflow& flow_;
  Contraction& contraction_;
  std::vector<bool> is_users_;
  std::vector<BlockedEdge> blocked_;
  std::vector<std::optional<Position>> blocked_into_;  // by producer, the consumer of its latest record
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
