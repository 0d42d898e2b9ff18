#include "fusion/pattern_matcher.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "base/error.h"

namespace ascendtool::fusion {
namespace {

/// A step examines one edge. A normal pattern needs a few steps for each operator, and these limits stop any
/// other pattern within a second.
constexpr std::uint64_t kBaseSteps = 30'000'000;
constexpr std::uint64_t kStepsPerOperator = 200;
/// An operator with more edges than this on one side is a hub.
constexpr std::size_t kFewEdges = 8;

/// A hop follows an edge of the pattern in either direction.
struct Hop {
  std::size_t from = 0;
  std::size_t to = 0;
  bool is_forward = true;

  Hop reversed() const { return {to, from, !is_forward}; }
};

/// The hops are indexed by the node that they leave.
using Hops = std::vector<std::vector<Hop>>;

Hops hops_of(const Pattern& pattern) {
  Hops hops(pattern.nodes.size());
  for (const PatternEdge& edge : pattern.edges) {
    hops[edge.from].push_back({edge.from, edge.to, true});
    hops[edge.to].push_back({edge.to, edge.from, false});
  }
  return hops;
}

/// Returns the hops of a spanning tree whose root is the first node.
Hops spanning_tree_of(const Hops& hops) {
  Hops tree(hops.size());
  std::vector<std::size_t> reached{0};
  for (std::size_t at = 0; at < reached.size(); ++at) {
    for (const Hop& hop : hops[reached[at]]) {
      if (std::ranges::count(reached, hop.to) > 0) continue;
      tree[hop.from].push_back(hop);
      reached.push_back(hop.to);
    }
  }
  return tree;
}

/// Nodes are interchangeable if they are equal and have the same neighbours, like the inputs of a sum. Every
/// order of their operators gives the same group, so only the ascending order is tried.
struct Symmetry {
  std::optional<std::size_t> previous;
  std::size_t later_count = 0;
};

/// The result is indexed by node.
std::vector<Symmetry> symmetries_of(const Pattern& pattern, const Hops& hops) {
  std::vector<std::set<std::pair<std::size_t, bool>>> neighbours(hops.size());
  std::vector<Symmetry> symmetries(hops.size());
  for (std::size_t node = 0; node < hops.size(); ++node) {
    for (const Hop& hop : hops[node]) neighbours[node].emplace(hop.to, hop.is_forward);
    for (std::size_t earlier = 0; earlier < node; ++earlier) {
      if (pattern.nodes[earlier] != pattern.nodes[node] || neighbours[earlier] != neighbours[node]) continue;
      symmetries[node].previous = earlier;
      ++symmetries[earlier].later_count;
    }
  }
  return symmetries;
}

void sort_distinct(Positions& ops) {
  std::ranges::sort(ops);
  ops.erase(std::unique(ops.begin(), ops.end()), ops.end());
}

/// Decides which operators could match a node of the pattern, regardless of what the other nodes match. It
/// caches its answers, so that they are not computed again for each of the many neighbours of a hub.
class CandidateFilter {
 public:
  CandidateFilter(const Pattern& pattern, const Hops& hops, const Dataflow& flow,
                  const Contraction& contraction)
      : pattern_(pattern),
        flow_(flow),
        contraction_(contraction),
        tree_(spanning_tree_of(hops)),
        is_known_(hops.size() * flow.nodes.size()),
        can_match_(is_known_.size()),
        max_steps_(kBaseSteps + kStepsPerOperator * flow.nodes.size()) {}

  /// Returns whether the operator is in no group, has a type or class of the node, and has neighbours that
  /// can match the node's children in the spanning tree.
  bool can_match(std::size_t node, Position op) {
    const std::size_t slot = node * flow_.nodes.size() + op;
    if (!is_known_[slot]) {
      is_known_[slot] = true;
      can_match_[slot] =
          has_type_or_class(pattern_.nodes[node], flow_.nodes[op]) && is_free(op) &&
          std::ranges::all_of(tree_[node], [&](const Hop& hop) { return can_follow(op, hop); });
    }
    return can_match_[slot] && is_free(op);
  }

  bool can_follow(Position op, const Hop& hop) {
    return visit_neighbours(op, hop, [](Position) { return true; });
  }

  void add_neighbours(Position op, const Hop& hop, Positions& neighbours) {
    visit_neighbours(op, hop, [&](Position neighbour) {
      neighbours.push_back(neighbour);
      return false;
    });
  }

  /// Returns an upper bound on the number of operators that `add_neighbours` adds.
  std::size_t max_neighbours(Position op, const Hop& hop) {
    count_steps(1);
    return is_hub(op, hop) ? neighbours_of_hub(op, hop).size() : edges_along(op, hop).size();
  }

  bool feeds(Position producer, Position consumer) {
    const std::span<const Edge> outgoing = flow_.nodes[producer].outgoing;
    const std::span<const Edge> incoming = flow_.nodes[consumer].incoming;
    const std::span<const Edge> edges = outgoing.size() < incoming.size() ? outgoing : incoming;
    count_steps(edges.size());
    return std::ranges::any_of(edges, [&](const Edge& edge) {
      return edge.is_data() && edge.producer == producer && edge.consumer == consumer;
    });
  }

  void count_steps(std::size_t steps) {
    steps_ += steps;
    if (steps_ <= max_steps_) return;
    fail(
        "{}: the pattern {} fits graph {} in too many ways, and passed the limit of {} steps; use types for "
        "its classes, or give it more edges",
        pattern_.location, pattern_.name, flow_.name, max_steps_);
  }

 private:
  static bool has_type_or_class(const PatternNode& wanted, const Node& node) {
    return node.op_class != OperatorClass::kExcluded &&
           (std::ranges::count(wanted.classes, node.op_class) > 0 ||
            std::ranges::count(wanted.types, node.op->type) > 0);
  }

  bool is_free(Position op) const { return contraction_.is_alone(op); }

  std::span<const Edge> edges_along(Position op, const Hop& hop) const {
    return hop.is_forward ? flow_.nodes[op].outgoing : flow_.nodes[op].incoming;
  }

  bool is_hub(Position op, const Hop& hop) const { return edges_along(op, hop).size() > kFewEdges; }

  /// Returns the operator at the far end of the edge, if it can match the node that the hop leads to.
  std::optional<Position> matching_neighbour(const Edge& edge, const Hop& hop) {
    count_steps(1);
    const Position neighbour = hop.is_forward ? edge.consumer : edge.producer;
    return edge.is_data() && can_match(hop.to, neighbour) ? std::optional(neighbour) : std::nullopt;
  }

  /// The list is cached at the first call, so some of its operators may have joined a group since then.
  const Positions& neighbours_of_hub(Position op, const Hop& hop) {
    const auto [known, is_new] = hub_neighbours_.try_emplace({op, hop.to, hop.is_forward});
    if (!is_new) return known->second;
    for (const Edge& edge : edges_along(op, hop)) {
      if (const std::optional<Position> neighbour = matching_neighbour(edge, hop))
        known->second.push_back(*neighbour);
    }
    sort_distinct(known->second);
    return known->second;
  }

  /// Visits the neighbours that can match the hop's far end, until `visit` returns true. Returns whether it
  /// did.
  template <class Visit>
  bool visit_neighbours(Position op, const Hop& hop, const Visit& visit) {
    if (is_hub(op, hop)) {
      return std::ranges::any_of(neighbours_of_hub(op, hop), [&](Position neighbour) {
        count_steps(1);
        return is_free(neighbour) && visit(neighbour);
      });
    }
    return std::ranges::any_of(edges_along(op, hop), [&](const Edge& edge) {
      const std::optional<Position> neighbour = matching_neighbour(edge, hop);
      return neighbour && visit(*neighbour);
    });
  }

  const Pattern& pattern_;
  const Dataflow& flow_;
  const Contraction& contraction_;
  Hops tree_;
  std::vector<bool> is_known_;  // indexed by node, and then by operator
  std::vector<bool> can_match_;
  std::map<std::tuple<Position, std::size_t, bool>, Positions> hub_neighbours_;
  std::uint64_t steps_ = 0;
  std::uint64_t max_steps_;
};

/// Assigns operators to the nodes in the order of declaration, and tries the lowest positions first. So the
/// first complete match that it finds is the one that would come first if all matches were sorted.
class Matcher {
 public:
  Matcher(const Pattern& pattern, const Dataflow& flow, Contraction& contraction)
      : flow_(flow),
        contraction_(contraction),
        hops_(hops_of(pattern)),
        symmetries_(symmetries_of(pattern, hops_)),
        filter_(pattern, hops_, flow, contraction),
        reached_(hops_.size()) {}

  std::vector<Positions> merge_all() {
    std::vector<Positions> matches;
    for (Position op = 0; op < flow_.nodes.size(); ++op) {
      if (!filter_.can_match(0, op) || !extend_with(op)) continue;
      std::ranges::sort(assigned_);
      matches.push_back(std::exchange(assigned_, {}));
    }
    return matches;
  }

 private:
  /// Assigns `op` to the next node. Returns true if that leads to a merged match, and else undoes the
  /// assignment.
  bool extend_with(Position op) {
    filter_.count_steps(assigned_.size());
    if (std::ranges::any_of(assigned_, [&](Position other) { return exclude_each_other(op, other); }))
      return false;
    assigned_.push_back(op);
    if (has_edges_of_last() && (assigned_.size() < hops_.size() ? extend() : merge())) return true;
    assigned_.pop_back();
    return false;
  }

  /// A match closes a cycle unless it holds every path between two of its operators.
  bool exclude_each_other(Position a, Position b) const {
    return a == b || contraction_.known_path_length(std::min(a, b), std::max(a, b)) >= hops_.size();
  }

  bool extend() {
    const Symmetry& symmetry = symmetries_[assigned_.size()];
    const Positions ops = candidates_for_next();
    if (ops.size() <= symmetry.later_count) return false;
    const auto end = ops.end() - static_cast<std::ptrdiff_t>(symmetry.later_count);
    const auto first =
        symmetry.previous ? std::upper_bound(ops.begin(), end, assigned_[*symmetry.previous]) : ops.begin();
    return std::any_of(first, end, [&](Position op) { return extend_with(op); });
  }

  bool merge() {
    const std::uint64_t before = contraction_.edges_searched();
    if (contraction_.merge(assigned_)) return true;
    filter_.count_steps(assigned_.size() + contraction_.edges_searched() - before);
    return false;
  }

  /// This also looks one node ahead, which avoids trying every combination of the nodes in between.
  bool has_edges_of_last() {
    const Position op = assigned_.back();
    return std::ranges::all_of(hops_[assigned_.size() - 1], [&](const Hop& hop) {
      if (hop.to >= assigned_.size()) return filter_.can_follow(op, hop);
      return hop.is_forward ? filter_.feeds(op, assigned_[hop.to]) : filter_.feeds(assigned_[hop.to], op);
    });
  }

  /// Returns a sorted superset of the operators that can match the next node. Any path through the pattern
  /// from an assigned node gives such a set.
  Positions candidates_for_next() {
    for (const Hop& back : hops_[assigned_.size()]) {
      if (back.to < assigned_.size() &&
          filter_.max_neighbours(assigned_[back.to], back.reversed()) <= kFewEdges)
        return follow({&assigned_[back.to], 1}, back.reversed());
    }
    return candidates_by_cheapest_path();
  }

  /// If two readers of a hub join again, it is faster to find the second one from the join than from the hub.
  Positions candidates_by_cheapest_path() {
    for (Positions& ops : reached_) ops.clear();
    for (std::size_t node = 0; node < assigned_.size(); ++node) reached_[node].push_back(assigned_[node]);
    for (;;) {
      const Hop hop = cheapest_hop();
      Positions ops = follow(reached_[hop.from], hop);
      if (ops.empty() || hop.to == assigned_.size()) return ops;
      reached_[hop.to] = std::move(ops);
    }
  }

  /// Returns the hop with the fewest candidates from a reached node to an unreached one. In a tie, the hop to
  /// the earliest node wins.
  Hop cheapest_hop() {
    const Hop* best = nullptr;
    std::size_t best_count = 0;
    for (std::size_t node = 0; node < hops_.size(); ++node) {
      if (reached_[node].empty()) continue;
      filter_.count_steps(hops_[node].size());
      for (const Hop& hop : hops_[node]) {
        if (!reached_[hop.to].empty()) continue;
        const std::size_t count = max_candidates_of(hop);
        if (best != nullptr && std::pair(best_count, best->to) <= std::pair(count, hop.to)) continue;
        best = &hop;
        best_count = count;
      }
    }
    return *best;  // There is always one, because a pattern is connected.
  }

  std::size_t max_candidates_of(const Hop& hop) {
    std::size_t count = 0;
    for (const Position op : reached_[hop.from]) count += filter_.max_neighbours(op, hop);
    return count;
  }

  Positions follow(std::span<const Position> ops, const Hop& hop) {
    Positions neighbours;
    for (const Position op : ops) filter_.add_neighbours(op, hop, neighbours);
    sort_distinct(neighbours);
    return neighbours;
  }

  const Dataflow& flow_;
  Contraction& contraction_;
  Hops hops_;
  std::vector<Symmetry> symmetries_;
  CandidateFilter filter_;
  Positions assigned_;              // indexed by node
  std::vector<Positions> reached_;  // indexed by node, and valid during one search for candidates
};

}  // namespace

std::vector<Positions> merge_matches(const Pattern& pattern, const Dataflow& flow, Contraction& contraction) {
  return Matcher(pattern, flow, contraction).merge_all();
}

}  // namespace ascendtool::fusion
