#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "fusion/dataflow.h"

namespace ascendtool::fusion {

/// A graph whose operators are merged into groups, and which stays acyclic with each group as one operator.
/// A group is named by one of its members.
///
/// The search for a cycle is kept short in three ways. Groups have heights that rise along every edge, so it
/// stays between the heights of the groups to be merged. It goes forward or backward, whichever ends sooner.
/// And it ends as soon as it meets an operator that a longest path joins to them, so the length of a skip
/// connection does not matter.
class Contraction {
 public:
  explicit Contraction(const Dataflow& flow);

  Position group_of(Position op) const { return group_of_[op]; }
  /// In no order.
  std::span<const Position> members(Position group) const {
    return members_[group].empty() ? std::span(&group_of_[group], 1) : std::span(members_[group]);
  }
  bool is_alone(Position op) const { return members_[group_of_[op]].empty(); }

  /// The number of edges on a path from one operator to the other. 0 if none is known, though there may be
  /// one.
  std::size_t known_path_length(Position from, Position to) const {
    return leads_to(from, to) ? subtrees_[to].depth - subtrees_[from].depth : 0;
  }

  /// Merges distinct groups into the first of them. Returns false, and changes nothing, if a path leaves them
  /// and comes back.
  bool merge(std::span<const Position> groups);
  /// The work of all merges so far.
  std::uint64_t edges_searched() const { return edges_searched_; }

 private:
  using Height = std::int64_t;

  /// An operator's subtree in the forest of longest paths, as a range of a depth-first numbering.
  struct Subtree {
    std::uint32_t first = 0;
    std::uint32_t size = 1;
    std::uint32_t depth = 0;  ///< of the operator
  };

  /// The merged group takes the height of its furthest part, and pushes what is in the way beyond that.
  struct Search {
    enum class End : std::uint8_t { kUnfinished, kCycle, kClear };

    Height sign = 1;   ///< forward, or -1 for backward; the other heights here are multiplied by it
    Height edge = 0;   ///< of the merged group
    Height limit = 0;  ///< of the nearest group that need not move
    Positions in_the_way;
    End end = End::kUnfinished;
  };

  void number_forest(const Positions& parents);
  bool leads_to(Position op, Position descendant) const;
  Search search(std::span<const Position> groups, Height sign, std::size_t most_edges);
  Search shorter_search(std::span<const Position> groups);
  void push_aside(Search& found);
  void spread_heights();

  const Dataflow& flow_;
  Positions group_of_;
  std::vector<Positions> members_;  // by group; empty for an operator that is alone
  std::vector<Height> heights_;     // by group
  std::vector<Subtree> subtrees_;
  std::vector<std::uint64_t> marks_;  // by group; those of earlier searches are below `next_mark_`
  std::uint64_t next_mark_ = 1;
  std::uint64_t edges_searched_ = 0;
};

}  // namespace ascendtool::fusion
