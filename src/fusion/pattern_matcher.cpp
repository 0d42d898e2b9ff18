#include "fusion/pattern_matcher.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "base/error.h"

namespace ascendtool::fusion {
namespace {

/// A step is a look at one edge. A pattern needs a few for each operator, and is given up within a second.
constexpr std::uint64_t kStepsForAnyGraph = 30'000'000;
constexpr std::uint64_t kStepsPerOperator = 200;
/// An operator with more edges than this on one side is a hub.
constexpr std::size_t kFewEdges = 8;

/// A step along an edge of the pattern, in either direction.
struct Hop {
  std::size_t from = 0;
  std::size_t to = 0;
  bool is_forward = true;

  Hop reversed() const { return {to, from, !is_forward}; }
};

/// By the node that they leave.
using Hops = std::vector<std::vector<Hop>>;

Hops hops_of(const Pattern& pattern) {
  Hops hops(pattern.nodes.size());
  for (const PatternEdge& edge : pattern.edges) {
    hops[edge.from].push_back({edge.from, edge.to, true});
    hops[edge.to].push_back({edge.to, edge.from, false});
  }
  return hops;
}

/// Those that form a tree over all nodes, from the first.
Hops branches_of(const Hops& hops) {
  Hops branches(hops.size());
  std::vector<std::size_t> reached{0};
  for (std::size_t at = 0; at < reached.size(); ++at) {
    for (const Hop& hop : hops[reached[at]]) {
      if (std::ranges::count(reached, hop.to) > 0) continue;
      branches[hop.from].push_back(hop);
      reached.push_back(hop.to);
    }
  }
  return branches;
}

/// Nodes of one sort and with the same neighbours, such as the inputs of a sum. Whichever order they take
/// some operators in, the group is the same, so only the ascending one is tried.
struct Twins {
  std::optional<std::size_t> previous;
  std::size_t later_count = 0;
};

/// By node.
std::vector<Twins> twins_of(const Pattern& pattern, const Hops& hops) {
  std::vector<std::set<std::pair<std::size_t, bool>>> neighbours(hops.size());
  std::vector<Twins> twins(hops.size());
  for (std::size_t node = 0; node < hops.size(); ++node) {
    for (const Hop& hop : hops[node]) neighbours[node].emplace(hop.to, hop.is_forward);
    for (std::size_t earlier = 0; earlier < node; ++earlier) {
      if (pattern.nodes[earlier] != pattern.nodes[node] || neighbours[earlier] != neighbours[node]) continue;
      twins[node].previous = earlier;
      ++twins[earlier].later_count;
    }
  }
  return twins;
}

void sort_distinct(Positions& ops) {
  std::ranges::sort(ops);
  ops.erase(std::unique(ops.begin(), ops.end()), ops.end());
}

/// Which operators could stand for a pattern's nodes, whatever the other nodes are given. It remembers what
/// it has ruled out, so that the many neighbours of a hub do not each find that out again.
class Prospects {
 public:
  Prospects(const Pattern& pattern, const Hops& hops, const Dataflow& flow, const Contraction& contraction)
      : pattern_(pattern),
        flow_(flow),
        contraction_(contraction),
        branches_(branches_of(hops)),
        is_known_(hops.size() * flow.nodes.size()),
        suits_(is_known_.size()),
        most_steps_(kStepsForAnyGraph + kStepsPerOperator * flow.nodes.size()) {}

  /// It is in no group, is of the node's sort, and has neighbours that suit the nodes further out.
  bool suits(std::size_t node, Position op) {
    const std::size_t slot = node * flow_.nodes.size() + op;
    if (!is_known_[slot]) {
      is_known_[slot] = true;
      suits_[slot] =
          is_of_sort(pattern_.nodes[node], flow_.nodes[op]) && is_free(op) &&
          std::ranges::all_of(branches_[node], [&](const Hop& hop) { return can_follow(op, hop); });
    }
    return suits_[slot] && is_free(op);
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

  /// At most this many are added.
  std::size_t width(Position op, const Hop& hop) {
    spend(1);
    return is_hub(op, hop) ? neighbours_of_hub(op, hop).size() : edges_along(op, hop).size();
  }

  bool feeds(Position producer, Position consumer) {
    const std::span<const Edge> outgoing = flow_.nodes[producer].outgoing;
    const std::span<const Edge> incoming = flow_.nodes[consumer].incoming;
    const std::span<const Edge> edges = outgoing.size() < incoming.size() ? outgoing : incoming;
    spend(edges.size());
    return std::ranges::any_of(edges, [&](const Edge& edge) {
      return edge.is_data() && edge.producer == producer && edge.consumer == consumer;
    });
  }

  void spend(std::size_t steps) {
    steps_ += steps;
    if (steps_ <= most_steps_) return;
    fail(
        "{}: the pattern {} fits graph {} in too many ways, and passed the limit of {} steps; use types for "
        "its classes, or give it more edges",
        pattern_.place, pattern_.name, flow_.name, most_steps_);
  }

 private:
  static bool is_of_sort(const PatternNode& wanted, const Node& node) {
    return node.op_class != OperatorClass::kExcluded &&
           (std::ranges::count(wanted.classes, node.op_class) > 0 ||
            std::ranges::count(wanted.types, node.op->type) > 0);
  }

  bool is_free(Position op) const { return contraction_.is_alone(op); }

  std::span<const Edge> edges_along(Position op, const Hop& hop) const {
    return hop.is_forward ? flow_.nodes[op].outgoing : flow_.nodes[op].incoming;
  }

  bool is_hub(Position op, const Hop& hop) const { return edges_along(op, hop).size() > kFewEdges; }

  /// The edge's far end, if that suits the hop's.
  std::optional<Position> cross(const Edge& edge, const Hop& hop) {
    spend(1);
    const Position neighbour = hop.is_forward ? edge.consumer : edge.producer;
    return edge.is_data() && suits(hop.to, neighbour) ? std::optional(neighbour) : std::nullopt;
  }

  /// As they were at the first call: some may have joined a group since.
  const Positions& neighbours_of_hub(Position op, const Hop& hop) {
    const auto [known, is_new] = of_hubs_.try_emplace({op, hop.to, hop.is_forward});
    if (!is_new) return known->second;
    for (const Edge& edge : edges_along(op, hop)) {
      if (const std::optional<Position> neighbour = cross(edge, hop)) known->second.push_back(*neighbour);
    }
    sort_distinct(known->second);
    return known->second;
  }

  /// Those that suit the hop's far end, until `visit` returns true. Returns whether it did.
  template <class Visit>
  bool visit_neighbours(Position op, const Hop& hop, const Visit& visit) {
    if (is_hub(op, hop)) {
      return std::ranges::any_of(neighbours_of_hub(op, hop), [&](Position neighbour) {
        spend(1);
        return is_free(neighbour) && visit(neighbour);
      });
    }
    return std::ranges::any_of(edges_along(op, hop), [&](const Edge& edge) {
      const std::optional<Position> neighbour = cross(edge, hop);
      return neighbour && visit(*neighbour);
    });
  }

  const Pattern& pattern_;
  const Dataflow& flow_;
  const Contraction& contraction_;
  Hops branches_;
  std::vector<bool> is_known_;  // by node, and then by operator
  std::vector<bool> suits_;
  std::map<std::tuple<Position, std::size_t, bool>, Positions> of_hubs_;
  std::uint64_t steps_ = 0;
  std::uint64_t most_steps_;
};

/// Gives the nodes their operators in the order of declaration, lowest positions first. The first complete
/// match from an operator is therefore the one that sorting all of them would put first.
class Matcher {
 public:
  Matcher(const Pattern& pattern, const Dataflow& flow, Contraction& contraction)
      : flow_(flow),
        contraction_(contraction),
        hops_(hops_of(pattern)),
        twins_(twins_of(pattern, hops_)),
        prospects_(pattern, hops_, flow, contraction),
        reached_(hops_.size()) {}

  std::vector<Positions> merge_all() {
    std::vector<Positions> matches;
    for (Position op = 0; op < flow_.nodes.size(); ++op) {
      if (!prospects_.suits(0, op) || !extend_with(op)) continue;
      std::ranges::sort(chosen_);
      matches.push_back(std::exchange(chosen_, {}));
    }
    return matches;
  }

 private:
  /// Gives `op` to the next node. Returns true once a whole match is merged, and else takes `op` back.
  bool extend_with(Position op) {
    prospects_.spend(chosen_.size());
    if (std::ranges::any_of(chosen_, [&](Position other) { return exclude_each_other(op, other); }))
      return false;
    chosen_.push_back(op);
    if (has_edges_of_last() && (chosen_.size() < hops_.size() ? extend() : merge())) return true;
    chosen_.pop_back();
    return false;
  }

  /// A match closes a cycle unless it holds every path between two of its operators.
  bool exclude_each_other(Position a, Position b) const {
    return a == b || contraction_.known_path_length(std::min(a, b), std::max(a, b)) >= hops_.size();
  }

  bool extend() {
    const Twins& twins = twins_[chosen_.size()];
    const Positions ops = candidates_for_next();
    if (ops.size() <= twins.later_count) return false;
    const auto end = ops.end() - static_cast<std::ptrdiff_t>(twins.later_count);
    const auto first =
        twins.previous ? std::upper_bound(ops.begin(), end, chosen_[*twins.previous]) : ops.begin();
    return std::any_of(first, end, [&](Position op) { return extend_with(op); });
  }

  bool merge() {
    const std::uint64_t before = contraction_.edges_searched();
    if (contraction_.merge(chosen_)) return true;
    prospects_.spend(chosen_.size() + contraction_.edges_searched() - before);
    return false;
  }

  /// Also looks one node ahead: that spares trying every combination of the nodes in between.
  bool has_edges_of_last() {
    const Position op = chosen_.back();
    return std::ranges::all_of(hops_[chosen_.size() - 1], [&](const Hop& hop) {
      if (hop.to >= chosen_.size()) return prospects_.can_follow(op, hop);
      return hop.is_forward ? prospects_.feeds(op, chosen_[hop.to]) : prospects_.feeds(chosen_[hop.to], op);
    });
  }

  /// Ascending. Every way through the pattern from a chosen node leads to all that can do, and to some more.
  Positions candidates_for_next() {
    for (const Hop& back : hops_[chosen_.size()]) {
      if (back.to < chosen_.size() && prospects_.width(chosen_[back.to], back.reversed()) <= kFewEdges)
        return follow({&chosen_[back.to], 1}, back.reversed());
    }
    return candidates_by_narrowest_way();
  }

  /// Of two readers of a hub that meet again, the second is found sooner from where they meet.
  Positions candidates_by_narrowest_way() {
    for (Positions& ops : reached_) ops.clear();
    for (std::size_t node = 0; node < chosen_.size(); ++node) reached_[node].push_back(chosen_[node]);
    for (;;) {
      const Hop hop = narrowest_hop();
      Positions ops = follow(reached_[hop.from], hop);
      if (ops.empty() || hop.to == chosen_.size()) return ops;
      reached_[hop.to] = std::move(ops);
    }
  }

  /// From a node that is reached to one that is not. Among equals, to the one that is declared first.
  Hop narrowest_hop() {
    const Hop* best = nullptr;
    std::size_t least = 0;
    for (std::size_t node = 0; node < hops_.size(); ++node) {
      if (reached_[node].empty()) continue;
      prospects_.spend(hops_[node].size());
      for (const Hop& hop : hops_[node]) {
        if (!reached_[hop.to].empty()) continue;
        const std::size_t width = width_of(hop);
        if (best != nullptr && std::pair(least, best->to) <= std::pair(width, hop.to)) continue;
        best = &hop;
        least = width;
      }
    }
    return *best;  // a pattern is connected
  }

  std::size_t width_of(const Hop& hop) {
    std::size_t width = 0;
    for (const Position op : reached_[hop.from]) width += prospects_.width(op, hop);
    return width;
  }

  Positions follow(std::span<const Position> ops, const Hop& hop) {
    Positions neighbours;
    for (const Position op : ops) prospects_.add_neighbours(op, hop, neighbours);
    sort_distinct(neighbours);
    return neighbours;
  }

  const Dataflow& flow_;
  Contraction& contraction_;
  Hops hops_;
  std::vector<Twins> twins_;
  Prospects prospects_;
  Positions chosen_;                // by node
  std::vector<Positions> reached_;  // by node, during one search for candidates
};

}  // namespace

std::vector<Positions> merge_matches(const Pattern& pattern, const Dataflow& flow, Contraction& contraction) {
  return Matcher(pattern, flow, contraction).merge_all();
}

}  // namespace ascendtool::fusion
