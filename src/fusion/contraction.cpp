#include "fusion/contraction.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace ascendtool::fusion {
namespace {

/// This gap between neighbouring heights has room for all the groups of any graph.
constexpr std::int64_t kSpacing = std::int64_t{1} << 32;
constexpr std::size_t kFirstBudget = 32;

}  // namespace

Contraction::Contraction(const Dataflow& flow)
    : flow_(flow),
      group_of_(flow.nodes.size()),
      members_(flow.nodes.size()),
      heights_(flow.nodes.size()),
      subtrees_(flow.nodes.size()),
      marks_(flow.nodes.size()) {
  std::iota(group_of_.begin(), group_of_.end(), 0);
  Positions parents = group_of_;  // A root is its own parent.
  for (const Position op : group_of_) {
    heights_[op] = op * kSpacing;
    for (const Edge& edge : flow.nodes[op].incoming) {
      if (edge.is_back_edge || subtrees_[edge.producer].depth < subtrees_[op].depth) continue;
      subtrees_[op].depth = subtrees_[edge.producer].depth + 1;
      parents[op] = edge.producer;
    }
  }
  number_forest(parents);
}

// A parent has a lower position than its children, so two loops are enough and no recursion is needed.
void Contraction::number_forest(const Positions& parents) {
  for (Position op = parents.size(); op-- > 0;) {
    if (parents[op] != op) subtrees_[parents[op]].size += subtrees_[op].size;
  }
  std::vector<std::uint32_t> next_of_child(parents.size());
  std::uint32_t next_of_root = 0;
  for (Position op = 0; op < parents.size(); ++op) {
    std::uint32_t& next = parents[op] == op ? next_of_root : next_of_child[parents[op]];
    subtrees_[op].first = next;
    next += subtrees_[op].size;
    next_of_child[op] = subtrees_[op].first + 1;
  }
}

/// This may miss a path, but it never reports one that does not exist.
bool Contraction::leads_to(Position op, Position descendant) const {
  return subtrees_[descendant].first - subtrees_[op].first < subtrees_[op].size;
}

Contraction::Search Contraction::search(std::span<const Position> groups, Height sign,
                                        std::size_t max_edges) {
  const std::uint64_t merging = next_mark_++;
  const std::uint64_t reached = next_mark_++;
  const auto height_of = [&](Position group) { return sign * heights_[group]; };
  const Position furthest = std::ranges::max(groups, {}, height_of);
  for (const Position group : groups) marks_[group] = merging;
  Search found{sign, height_of(furthest), height_of(furthest) + kSpacing};

  const auto closes_cycle = [&](Position from, Position to) {
    const Position group = group_of_[to];
    if (marks_[group] == merging) return marks_[group_of_[from]] != merging;
    if (height_of(group) > found.merged) {
      found.limit = std::min(found.limit, height_of(group));
      return false;
    }
    if (std::exchange(marks_[group], reached) != reached) found.groups_to_move.push_back(group);
    return sign > 0 ? leads_to(to, furthest) : leads_to(furthest, to);
  };
  const auto stops_at = [&](Position op) {
    return std::ranges::any_of(
        sign > 0 ? flow_.nodes[op].outgoing : flow_.nodes[op].incoming, [&](const Edge& edge) {
          ++edges_searched_;
          if (!edge.is_back_edge && closes_cycle(op, sign > 0 ? edge.consumer : edge.producer))
            found.end = Search::End::kCycle;
          return found.end == Search::End::kCycle || --max_edges == 0;
        });
  };
  for (std::size_t i = 0; i < groups.size() + found.groups_to_move.size(); ++i) {
    const Position group = i < groups.size() ? groups[i] : found.groups_to_move[i - groups.size()];
    if (std::ranges::any_of(members(group), stops_at)) return found;
  }
  found.end = Search::End::kNoCycle;
  return found;
}

Contraction::Search Contraction::shorter_search(std::span<const Position> groups) {
  for (std::size_t max_edges = kFirstBudget;; max_edges *= 2) {
    for (const Height sign : {1, -1}) {
      if (Search found = search(groups, sign, max_edges); found.end != Search::End::kUnfinished) return found;
    }
  }
}

/// Moves the groups strictly between the merged height and the limit, and keeps their order.
void Contraction::move_groups(Search& found) {
  std::ranges::sort(found.groups_to_move, {}, [&](Position group) { return found.sign * heights_[group]; });
  const Height step = (found.limit - found.merged) / (std::ssize(found.groups_to_move) + 1);
  Height height = found.merged;
  for (const Position group : found.groups_to_move) heights_[group] = found.sign * (height += step);
}

void Contraction::spread_heights() {
  std::vector<Height> levels = heights_;
  std::ranges::sort(levels);
  for (Height& height : heights_)
    height = (std::ranges::lower_bound(levels, height) - levels.begin()) * kSpacing;
}

bool Contraction::merge(std::span<const Position> groups) {
  Search found = shorter_search(groups);
  if (found.end == Search::End::kCycle) return false;
  if (found.limit - found.merged <= std::ssize(found.groups_to_move)) {
    spread_heights();
    return merge(groups);
  }
  move_groups(found);
  const Position merged = groups.front();
  heights_[merged] = found.sign * found.merged;
  if (groups.size() > 1 && members_[merged].empty()) members_[merged] = {merged};
  for (const Position group : groups.subspan(1)) {
    for (const Position op : members(group)) {
      members_[merged].push_back(op);
      group_of_[op] = merged;
    }
    members_[group] = Positions();
  }
  return true;
}

}  // namespace ascendtool::fusion
