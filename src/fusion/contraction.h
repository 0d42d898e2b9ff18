#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "fusion/dataflow.h"

namespace ascendtool::fusion {

/// Merges the operators of a graph into groups, so that the graph stays acyclic when each group counts as one
/// operator. A group is identified by one of its members.
///
/// The search for a cycle is kept short in three ways. First, each group has a height that rises along every
/// edge, so the search stays between the heights of the groups that are being merged. Second, it runs forward
/// or backward, whichever ends sooner. Third, it stops at the first operator that the forest of longest paths
/// connects to those groups, so the length of a skip connection does not matter.
class Contraction {
 public:
  explicit Contraction(const Dataflow& flow);

  Position group_of(Position op) const { return group_of_[op]; }
  /// Returns the members in no particular order.
  std::span<const Position> members(Position group) const {
    return members_[group].empty() ? std::span(&group_of_[group], 1) : std::span(members_[group]);
  }
  bool is_alone(Position op) const { return members_[group_of_[op]].empty(); }

  /// Returns the number of edges on a path between the operators, or 0 if no path is known. A path may exist
  /// even then.
  std::size_t known_path_length(Position from, Position to) const {
    return leads_to(from, to) ? subtrees_[to].depth - subtrees_[from].depth : 0;
  }

  /// Merges distinct groups into the first of them. Returns false, and changes nothing, if a path leaves them
  /// and comes back.
  bool merge(std::span<const Position> groups);
  /// Returns the number of edges that all merges so far have searched.
  std::uint64_t edges_searched() const { return edges_searched_; }

 private:
  using Height = std::int64_t;

  /// Describes an operator's subtree in the forest of longest paths as a range of depth-first numbers.
  struct Subtree {
    std::uint32_t first = 0;
    std::uint32_t size = 1;
    std::uint32_t depth = 0;  ///< the depth of the operator in the forest
  };

  /// The merged group takes the height of its furthest part. The groups that the search reaches before that
  /// height must move beyond it.
  struct Search {
    enum class End : std::uint8_t { kUnfinished, kCycle, kNoCycle };

    Height sign = 1;    ///< 1 for forward, -1 for backward. The heights below are multiplied by it.
    Height merged = 0;  ///< the height of the merged group
    Height limit = 0;   ///< the height of the nearest group that need not move
    Positions groups_to_move;
    End end = End::kUnfinished;
  };

  void number_forest(const Positions& parents);
  bool leads_to(Position op, Position descendant) const;
  Search search(std::span<const Position> groups, Height sign, std::size_t max_edges);
  Search shorter_search(std::span<const Position> groups);
  void move_groups(Search& found);
  void spread_heights();

  const Dataflow& flow_;
  Positions group_of_;
  std::vector<Positions> members_;  // indexed by group, and empty for a single operator
  std::vector<Height> heights_;     // indexed by group
  std::vector<Subtree> subtrees_;
  std::vector<std::uint64_t> marks_;  // indexed by group; earlier searches left marks below `next_mark_`
  std::uint64_t next_mark_ = 1;
  std::uint64_t edges_searched_ = 0;
};

}  // namespace ascendtool::fusion
